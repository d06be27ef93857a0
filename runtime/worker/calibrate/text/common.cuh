// What every microbenchmark takes. MicroArguments in micro.h has the same layout.
struct Args {
    char *data;
    unsigned *out;
    int rounds;
    unsigned bytes;         // The working set.
    unsigned stride, group; // Each `group` of neighbouring lanes lies `stride` bytes after the last.
    unsigned offset;
    unsigned zero; // The compiler cannot know that it is, so it keeps what depends on it.
};

#define KERNEL(name) extern "C" __global__ void name(Args a)
#define EACH_ROUND _Pragma("unroll 1") for (int round = 0; round < a.rounds; round++)
#define REPEAT(times) _Pragma("unroll") for (int k = 0; k < (times); k++)

__device__ inline unsigned fold(unsigned v) { return v; }
__device__ inline unsigned fold(float v) { return __float_as_uint(v); }
__device__ inline unsigned fold(uint2 v) { return v.x ^ v.y; }
__device__ inline unsigned fold(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }
__device__ inline unsigned fold(unsigned long long v) { return v ^ v >> 32; }
__device__ inline unsigned fold(double v) { return __double2loint(v) ^ __double2hiint(v); }

// Uses a result, and writes nothing.
template <class T> __device__ inline void keep(const Args &a, T value) {
    if (fold(value) & a.zero) *a.out = 1;
}

template <class T> __device__ inline unsigned lane_offset(const Args &a) {
    unsigned lane = threadIdx.x % 32;
    return lane / a.group * a.stride + lane % a.group * sizeof(T) + a.offset;
}

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
