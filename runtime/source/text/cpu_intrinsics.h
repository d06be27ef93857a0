// CUDA's device functions, for kernel source that runs on the CPU.
#include <time.h>

namespace warpwatch {
template <class T> struct Same { typedef T type; };
template <class To, class From> inline To bits_as(From from) {
    To to = To();
    memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}
} // namespace warpwatch

inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
inline void __nanosleep(unsigned) {}
inline void __trap() { abort(); }
#define __builtin_assume(condition) ((void)0)

// No kernel that runs here has one of these left in its PTX. They let the rest of its source compile.
inline void __syncthreads() {}
inline int __syncthreads_count(int vote) { return vote != 0; }
inline int __syncthreads_or(int vote) { return vote != 0; }
inline int __syncthreads_and(int vote) { return vote != 0; }
inline void __syncwarp(unsigned = ~0u) {}
inline unsigned __activemask() { return 1; }
inline unsigned __ballot_sync(unsigned, int vote) { return vote != 0; }
inline int __any_sync(unsigned, int vote) { return vote != 0; }
inline int __all_sync(unsigned, int vote) { return vote != 0; }
template <class T> inline unsigned __match_any_sync(unsigned, T) { return 1; }
template <class T> inline unsigned __match_all_sync(unsigned, T, int *alike) { return *alike = 1; }
#define WW_KEEPS_ITS_OWN(name) template <class T, class... Rest> inline T name(unsigned, T value, Rest...) { return value; }
WW_KEEPS_ITS_OWN(__shfl_sync) WW_KEEPS_ITS_OWN(__shfl_down_sync) WW_KEEPS_ITS_OWN(__shfl_up_sync)
WW_KEEPS_ITS_OWN(__shfl_xor_sync) WW_KEEPS_ITS_OWN(__reduce_add_sync) WW_KEEPS_ITS_OWN(__reduce_min_sync)
WW_KEEPS_ITS_OWN(__reduce_max_sync) WW_KEEPS_ITS_OWN(__reduce_and_sync) WW_KEEPS_ITS_OWN(__reduce_or_sync)
WW_KEEPS_ITS_OWN(__reduce_xor_sync)

// One thread runs at a time, so a plain update is atomic.
#define WW_ATOMIC_SCOPE(name, result)                                                                                  \
    template <class T> inline T name(T *at, typename warpwatch::Same<T>::type value) {                                 \
        T old = *at;                                                                                                   \
        return *at = (result), old;                                                                                    \
    }
#define WW_ATOMIC(name, result)                                                                                        \
    WW_ATOMIC_SCOPE(name, result) WW_ATOMIC_SCOPE(name##_block, result) WW_ATOMIC_SCOPE(name##_system, result)
WW_ATOMIC(atomicAdd, old + value) WW_ATOMIC(atomicSub, old - value) WW_ATOMIC(atomicExch, value)
WW_ATOMIC(atomicMin, value < old ? value : old) WW_ATOMIC(atomicMax, value > old ? value : old)
WW_ATOMIC(atomicAnd, old & value) WW_ATOMIC(atomicOr, old | value) WW_ATOMIC(atomicXor, old ^ value)
WW_ATOMIC(atomicInc, old >= value ? 0 : old + 1) WW_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
template <class T>
inline T atomicCAS(T *at, typename warpwatch::Same<T>::type compare, typename warpwatch::Same<T>::type value) {
    T old = *at;
    return *at = old == compare ? value : old, old;
}

template <class T> inline T __ldg(const T *at) { return *at; }
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldcv __ldg
template <class T> inline void __stcg(T *at, typename warpwatch::Same<T>::type value) { *at = value; }
#define __stcs __stcg
#define __stwt __stcg

// Nanoseconds stand in for cycles.
inline long long clock64() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}
#define clock() ((clock_t)clock64())

template <class A, class B> inline auto min(A a, B b) -> decltype(a + b) { return b < a || a != a ? b : a; }
template <class A, class B> inline auto max(A a, B b) -> decltype(a + b) { return b > a || a != a ? b : a; }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mul24(int a, int b) { return int(unsigned(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) << (by & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) >> (by & 31);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

inline int __float_as_int(float x) { return warpwatch::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return warpwatch::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return warpwatch::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return warpwatch::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return warpwatch::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return warpwatch::bits_as<double>(x); }
#define WW_ROUND(mode, round)                                                                                          \
    inline int __float2int_##mode(float x) { return int(round(x)); }                                                   \
    inline unsigned __float2uint_##mode(float x) { return x < 0 ? 0 : unsigned(round(x)); }                            \
    inline int __double2int_##mode(double x) { return int(round(x)); }
WW_ROUND(rn, nearbyint) WW_ROUND(rz, trunc) WW_ROUND(ru, ceil) WW_ROUND(rd, floor)
inline float __int2float_rn(int x) { return x; }
inline float __uint2float_rn(unsigned x) { return x; }
inline float __double2float_rn(double x) { return x; }

// The C library declares some of these names for itself, so they are macros.
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __fsqrt_rn sqrtf
#define __dsqrt_rn sqrt
#define rsqrtf(x) (1 / sqrtf(x))
#define rsqrt(x) (1 / sqrt(x))
#define __frsqrt_rn rsqrtf
#define sinpif(x) float(sin(M_PI * (x)))
#define cospif(x) float(cos(M_PI * (x)))
#define sinpi(x) sin(M_PI * (x))
#define cospi(x) cos(M_PI * (x))
#define WW_ARITHMETIC(name, sign)                                                                                      \
    inline float __f##name##_rn(float a, float b) { return a sign b; }                                                 \
    inline double __d##name##_rn(double a, double b) { return a sign b; }
WW_ARITHMETIC(add, +) WW_ARITHMETIC(sub, -) WW_ARITHMETIC(mul, *) WW_ARITHMETIC(div, /)
inline float __fdividef(float a, float b) { return a / b; }
inline float fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float norm3df(float a, float b, float c) { return sqrtf(a * a + b * b + c * c); }
inline float normcdff(float x) { return erfcf(-x * float(M_SQRT1_2)) / 2; }
