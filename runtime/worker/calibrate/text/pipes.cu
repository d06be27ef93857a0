// Chains of one instruction, 64 to a round. One warp shows its latency, and 32 warps its rate.

#define CHAIN(name, Type, ...)                                                                     \
    KERNEL(name) {                                                                                 \
        Type x = (Type)(threadIdx.x + a.offset), y = (Type)(a.zero + threadIdx.x % 2);             \
        unsigned n = a.zero + threadIdx.x;                                                         \
        EACH_ROUND REPEAT(64) { __VA_ARGS__; }                                                     \
        keep(a, x);                                                                                \
    }

CHAIN(float_chain, float, x = fmaf(x, x, y))
CHAIN(integer_chain, unsigned, x = __funnelshift_l(x, x, n))
CHAIN(multiply_chain, unsigned, x = x * x + y)
CHAIN(wide_multiply_chain, unsigned long long,
      asm("mul.wide.u32 %0, %1, %2;" : "=l"(x) : "r"((unsigned)x), "r"((unsigned)(x >> 32))))
CHAIN(high_multiply_chain, unsigned, x = __umulhi(x, n))
CHAIN(half_chain, unsigned, asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(y)))
CHAIN(double_chain, double, x = fma(x, x, y))
CHAIN(special_chain, float, asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)))
CHAIN(convert_chain, unsigned, x = __float2uint_rz(__uint_as_float(x)))
CHAIN(convert_double_chain, double, x = __longlong_as_double(__double2ll_rz(x)))
CHAIN(count_bits_chain, unsigned, x = __popc(x))
CHAIN(shuffle_chain, unsigned, x = __shfl_sync(~0u, x, x))
CHAIN(barrier_chain, unsigned, __syncthreads())

// Two kinds at once show whether one holds up the other.
#define MIXED(name, Type, ...)                                                                     \
    KERNEL(name) {                                                                                 \
        Type x = (Type)(threadIdx.x + a.offset);                                                   \
        unsigned n = a.zero + threadIdx.x;                                                         \
        float f = threadIdx.x;                                                                     \
        EACH_ROUND REPEAT(32) {                                                                    \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        keep(a, fold(x) ^ fold(f));                                                                \
    }
#define FLOATS(count) for (int i = 0; i < (count); i++) f = fmaf(f, f, 0.5f)

MIXED(integer_and_float, unsigned, x = __funnelshift_l(x, x, 3); FLOATS(1))
MIXED(multiply_and_float, unsigned, x = x * x + 3; FLOATS(1))
MIXED(double_and_float, double, x = fma(x, x, 0.5); FLOATS(1))
MIXED(high_multiply_and_3_floats, unsigned, x = __umulhi(x, n); FLOATS(3))
MIXED(special_and_7_floats, float, asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); FLOATS(7))
MIXED(uniform_and_float, unsigned, f = fmaf(f, f, __int_as_float(round + k)))
MIXED(root_and_4_floats, float, x = sqrtf(x + 1); FLOATS(4))

// Beside the chains of floats, these two show what going round a loop adds, and parting and meeting.
KERNEL(loop_chain) {
    float x = threadIdx.x, y = a.zero;
    EACH_ROUND REPEAT(8) x = fmaf(x, x, y);
    keep(a, x);
}

KERNEL(parting_chain) {
    float x = threadIdx.x, y = a.zero;
    EACH_ROUND {
        if ((threadIdx.x + round) % 2) {
            REPEAT(32) x = fmaf(x, x, y);
        } else {
            REPEAT(32) x = fmaf(x, y, x);
        }
    }
    keep(a, x);
}

// More code than the nearest instruction caches hold.
KERNEL(straight_code) {
    float x[4] = {(float)threadIdx.x, 1, 2, (float)a.zero}, y = a.zero;
    EACH_ROUND REPEAT(2048) x[k % 4] = fmaf(x[k % 4], x[k % 4], y);
    keep(a, x[0] + x[1] + x[2] + x[3]);
}

// Tensor cores. A card that lacks an instruction lacks its kernel.
#define PRODUCTS(name, Type, ...)                                                                  \
    KERNEL(name) {                                                                                 \
        Type c[4] = {};                                                                            \
        unsigned n = a.zero * threadIdx.x;                                                         \
        EACH_ROUND REPEAT(64) asm volatile(__VA_ARGS__);                                           \
        keep(a, c[0] + c[1] + c[2] + c[3]);                                                        \
    }
#define FOUR(kind) "+" kind(c[0]), "+" kind(c[1]), "+" kind(c[2]), "+" kind(c[3])

#if __CUDA_ARCH__ >= 750
PRODUCTS(tensor_half_chain, float,
         "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
         " {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" : FOUR("f") : "r"(n))
#endif
#if __CUDA_ARCH__ >= 800
PRODUCTS(tensor_long_half_chain, float,
         "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
         " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" : FOUR("f") : "r"(n))
PRODUCTS(tensor_tf32_chain, float,
         "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
         " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" : FOUR("f") : "r"(n))
PRODUCTS(tensor_byte_chain, unsigned,
         "mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32"
         " {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" : FOUR("r") : "r"(n))
PRODUCTS(tensor_double_chain, double,
         "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
         : "+d"(c[0]), "+d"(c[1]) : "d"((double)n))
#endif
