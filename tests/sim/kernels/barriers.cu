// Threads that do not wait together, and those that need not.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void one_in_each_branch(BUFFERS) {
    if (T < 32)
        __syncthreads(); // <- divergent-barrier
    else
        __syncthreads(); // <- divergent-barrier
}

__global__ void only_some_wait(BUFFERS) { // debug-only
    if (T < 40) __syncthreads(); // <- divergent-barrier
    y[T] = 1;
}

__global__ void inside_the_halving(BUFFERS) { // debug-only
    for (int step = 32; step; step /= 2)
        if (T < step) { // <- divergent-barrier
            z[T] += step;
            __syncthreads(); // <- divergent-barrier
        }
}

__device__ void wait_here();

__global__ void unequal_rounds(BUFFERS) { // debug-only
    for (int i = T; i < 100; i += 64) // <- divergent-barrier
        wait_here();
    y[T] = 1;
}

__device__ void wait_here() {
    __syncthreads(); // <- divergent-barrier
}

__global__ void unequal_rounds_and_nothing_after(BUFFERS) {
    for (int i = T; i < 100; i += 64) {
        __syncthreads();
        y[i] = 1;
    }
}

__global__ void return_inside_a_loop(BUFFERS) {
    for (int round = 0; round < 4; round++) {
        if (round == T / 8) {
            y[T] = round;
            return;
        }
        __syncthreads();
    }
    y[T] = 9;
}

__global__ void early_return(BUFFERS) {
    __shared__ int tile[64];
    if (T >= 40) {
        y[T] = 0;
        return;
    }
    tile[T] = T;
    __syncthreads();
    y[T] = tile[39 - T];
}

__global__ void the_whole_block_agrees(BUFFERS) { // grid=2
    if (blockIdx.x) __syncthreads();
    y[I] = 1;
}

__global__ void mask_names_a_lane_at_a_barrier(BUFFERS) { // block=32
    if (T < 16) __syncwarp();                             // <- divergent-barrier deadlock
    __syncthreads();                                      // <- divergent-barrier
}

__global__ void shuffle_inside_a_guard(BUFFERS) { // block=32
    int sum = x[T];
    if (T < 20) sum += __shfl_down_sync(~0u, sum, 16); // <- divergent-barrier
    if (T == 5) y[0] = sum;
}

__global__ void shuffle_from_beyond_the_block(BUFFERS) { // block=16
    y[T] = __shfl_down_sync(~0u, T, 8);                  // <- divergent-barrier
}

__global__ void absent_lanes_ignored(BUFFERS) { // block=16
    int sum = T;
    for (int step = 8; step; step /= 2) sum += __shfl_down_sync(0xffff, sum, step);
    if (T == 0) assert(sum == 120);
}

__global__ void not_in_its_own_mask(BUFFERS) {
    __syncwarp(1); // <- divergent-barrier
}

__global__ void too_few_for_a_named_barrier(BUFFERS) {
    asm volatile("bar.sync 1, 96;"); // <- divergent-barrier deadlock
}

__global__ void same_barrier_in_different_rounds(BUFFERS) { // debug-only
    for (int round = 0; round < 4; round++) {
        if (T >= 16 * (round + 1)) continue; // <- divergent-barrier
        __syncthreads();                     // <- divergent-barrier
    }
}

__global__ void all_skip_the_same_rounds(BUFFERS) {
    for (int round = 0; round < 4; round++) {
        if (x[T] % 2) y[T] = abs(round - 2);
        if (round % 2) __syncthreads();
    }
}
