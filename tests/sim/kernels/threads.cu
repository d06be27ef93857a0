// Kernels whose blocks never meet, so that the simulator keeps them on several threads. Each makes
// those threads share another part of it.
#define BUFFERS int *x, int *y, int *z, int n
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int marks[1 << 16];

// Enough instructions to be worth a thread.
__device__ int work(int value) {
    for (int k = 0; k < 64 + T % 2; k++) value = value * 3 + weights[k % 4];
    return value;
}

__global__ void tiles(BUFFERS) {
    __shared__ int tile[128];
    tile[T] = work(x[I]);
    __syncthreads();
    y[I] = tile[127 - T] + __shfl_xor_sync(~0u, tile[T], 1);
}

__global__ void in_place(BUFFERS) {
    x[I] = work(x[I]);
    marks[I] += 1;
}

// Every block reads one element of a buffer that is written elsewhere.
__global__ void common_read(BUFFERS) {
    x[I] = work(x[n - 1]);
}

// Neighbouring blocks write bytes of the same words.
__global__ void bytes(BUFFERS) {
    int value = work(x[I]);
    if (T < 3) ((char *)y)[3 * blockIdx.x + T] = (char)value;
    if (T < 3) ((char *)z)[3 * blockIdx.x + T] += (char)value;
}

__global__ void sums(BUFFERS) {
    int value = work(x[I]);
    if (T % 32 == 0) atomicAdd(&z[value & 3], value);
    if (T == 0 && blockIdx.x % 16 == 0) printf("%d\n", value);
}

__global__ void own_array(BUFFERS) {
    int values[8];
    for (int k = 0; k < 8; k++) values[(k + T) % 8] = x[I] + k;
    y[I] = work(values[blockIdx.x % 8]);
}

__global__ void mistakes(BUFFERS) {
    __shared__ int last;
    last = work(T);
    z[I] = last + y[I] + x[I + 100];
}

__global__ void stops(BUFFERS) {
    y[I] = work(x[I]);
    assert(blockIdx.x % 50 != 49);
}
