// Values that nothing wrote, and harmless reads of them.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void bins_not_cleared(BUFFERS) { // array=bins
    __shared__ int bins[16];
    atomicAdd(&bins[x[T] % 16], 1); // <- uninitialised
    __syncthreads();
    if (T < 16) y[T] = bins[T];
}

__global__ void output_not_cleared(BUFFERS) { // array=y
    y[T] += x[T];                             // <- uninitialised
}

__global__ void ragged_tile(BUFFERS) { // array=tile index=50
    __shared__ int tile[64];
    if (T < 50) tile[T] = x[T];
    __syncthreads();
    if (T < 32) tile[T] += tile[T + 32]; // <- uninitialised
    __syncthreads();
    if (T == 0) y[0] = tile[18];
}

__global__ void ragged_tile_ignored(BUFFERS) {
    __shared__ int tile[64];
    if (T < 50) tile[T] = x[T];
    __syncthreads();
    int doubled = 2 * tile[T];
    y[T] = T < 50 ? doubled : 0;
}

__global__ void plain_copy(BUFFERS) { // array=tile
    __shared__ float tile[64];
    ((float *)y)[T] = tile[T]; // <- uninitialised
}

__global__ void sum_not_set(BUFFERS) { // array=sum debug-only
    int sum;
    for (int i = 0; i < 4; i++) sum += x[i]; // <- uninitialised
    y[T] = sum;
}

__global__ void set_on_one_path(BUFFERS) { // array=sign debug-only
    int sign;
    if (x[T] > 3) sign = 1;
    if (sign > 0) y[T] = 1; // <- uninitialised
}

__global__ void set_where_it_is_used(BUFFERS) {
    int value;
    if (x[T] > 3) value = x[T];
    __syncthreads();
    if (x[T] > 3) y[T] = value;
}

__global__ void local_array(BUFFERS) { // array=counts index=3
    int first[2] = {1, 2}, counts[4];
    for (int i = 0; i < 3; i++) counts[i] = first[i % 2];
    y[T] = x[counts[x[T] % 4]]; // <- uninitialised
}

__device__ int plus_one(int value) {
    return value + 1;
}

__global__ void through_a_call_and_a_shuffle(BUFFERS) { // array=y
    int value = y[T];                                   // <- uninitialised
    z[T] = __shfl_xor_sync(~0u, plus_one(value), 1);
}

__global__ void printed(BUFFERS) { // block=1
    printf("%d\n", y[0]);          // <- uninitialised
}

__global__ void broadcast_from_the_one_that_knows(BUFFERS) {
    int value;
    if (T % 32 == 0) value = x[T];
    y[T] = __shfl_sync(~0u, value, 0);
}

struct Padded {
    char c;
    double d;
    int i;
};

__global__ void padding(BUFFERS) {
    __shared__ Padded tile[64];
    Padded own;
    own.c = 1;
    own.d = 2;
    own.i = T;
    tile[T] = own;
    __syncthreads();
    Padded *out = (Padded *)y;
    out[T] = tile[63 - T];
    out[T + 64] = out[T];
    memcpy(&out[T + 128], &own, sizeof own);
    assert(out[T + 64].i == 63 - T && out[T + 128].c == 1);
}

__global__ void member_not_set(BUFFERS) { // array=tile
    __shared__ Padded tile[64];
    tile[T].c = 1;
    Padded copy = tile[T]; // <- uninitialised
    y[T] = copy.i + copy.c;
}

struct Flags {
    unsigned low : 3, high : 9;
};

__global__ void bit_fields(BUFFERS) {
    __shared__ Flags tile[64];
    tile[T].high = T;
    y[T] = tile[T].high;
}

__global__ void fresh_heap(BUFFERS) {
    int *mine = (int *)malloc(8);
    mine[0] = 1;
    y[T] = mine[0] + mine[1]; // <- uninitialised
    free(mine);
}

__global__ void copy_not_waited_for(BUFFERS) { // array=tile
    __shared__ int tile[64];
    unsigned to = __cvta_generic_to_shared(&tile[T]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(x + T) : "memory");
    y[T] = tile[T]; // <- uninitialised
}

__global__ void the_maths_library(BUFFERS) {
    float sine, cosine;
    sincosf(x[T] * 1e6f, &sine, &cosine);
    y[T] = sine + cosine + pow(1.5, 0.5 * T) + tan(T * 1e9) + fmodf(T, 3) + erfinvf(T / 99.f);
}

__global__ void whole_vector(BUFFERS) { // array=tile
    __shared__ float4 tile[64];
    ((float4 *)y)[T] = tile[T]; // <- uninitialised
}
