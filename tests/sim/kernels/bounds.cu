// Indices outside their arrays.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void reads_past_the_end(BUFFERS, int n) { // array=x index=4096
    y[T] = x[n - 63 + T];                            // <- out-of-bounds
}

__global__ void writes_before_the_start(BUFFERS) { // array=y index=-1
    y[T - 1] = 0;                                  // <- out-of-bounds
}

__global__ void half_a_vector(BUFFERS) { // shared=24 array=tile
    extern __shared__ int4 tile[];
    if (T < 2) tile[T] = make_int4(1, 2, 3, 4); // <- out-of-bounds
}

__global__ void into_the_next_array(BUFFERS) { // array=first index=32 debug-only
    __shared__ int first[32], second[32];
    if (T < 32) second[T] = 0;
    first[T] = 1; // <- out-of-bounds
}

__global__ void past_the_last_row(BUFFERS) { // array=tile index=56 debug-only
    __shared__ double tile[7][8];
    tile[T / 8][T % 8] = 1; // <- out-of-bounds
}

__global__ void size_in_elements(BUFFERS) { // shared=64 array=floats index=16
    extern __shared__ float floats[];
    floats[T] = 1; // <- out-of-bounds
}

__global__ void into_the_next_local(BUFFERS) { // array=first index=4 debug-only
    int first[4] = {}, second[4] = {};
    for (int i = 0; i <= 4; i++) first[i] = i; // <- out-of-bounds
    y[T] = first[T % 4] + second[T % 4];
}

__device__ int element(const int *array, int at);

__global__ void local_through_a_call(BUFFERS) { // array=few index=-1 debug-only
    int before[4] = {}, few[3] = {1, 2, 3};
    y[T] = element(few, T % 4 - 1) + before[T % 4];
}

__device__ int element(const int *array, int at) {
    return array[at]; // <- out-of-bounds
}

__global__ void walking_to_the_end(BUFFERS) {
    int first[4] = {1, 2, 3, 4}, second[4] = {}, sum = 0;
    for (int value : first) sum += value;
    for (int *at = second + 4; at != second;) sum += *--at;
    assert(sum == 10);
}

__constant__ float weights[5];

__global__ void past_a_constant(BUFFERS) { // array=weights index=5
    y[T] = weights[T % 6];                 // <- out-of-bounds
}

__global__ void after_free(BUFFERS) { // block=1
    int *mine = (int *)malloc(4);
    for (int i = 0; i < 2; i++) {
        *mine = 1; // <- out-of-bounds
        if (!i) free(mine);
    }
}

__global__ void halo(BUFFERS) { // array=tile index=-2
    __shared__ int tile[64];
    tile[T] = x[T];
    __syncthreads();
    y[T] = tile[T - 2]; // <- out-of-bounds
}

__global__ void no_dynamic_memory_given(BUFFERS) { // array=none index=0
    extern __shared__ int none[];
    none[T] = 1; // <- out-of-bounds
}

__global__ void unsigned_wraps(BUFFERS) { // array=x
    y[T] = x[threadIdx.x - 1];            // <- out-of-bounds address
}

__global__ void unsigned_wraps_in_shared(BUFFERS) { // array=tile debug-only
    __shared__ int tile[64];
    tile[threadIdx.x - 1] = 0; // <- out-of-bounds
}

__global__ void unsigned_wraps_in_local(BUFFERS) { // array=few
    int few[64] = {};
    y[T] = few[threadIdx.x - 1]; // <- out-of-bounds
}
