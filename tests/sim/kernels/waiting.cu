// Threads that wait for each other in loops, soundly. Each kernel checks itself.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

// The last block to arrive gets true.
__device__ bool is_last(int *arrived) {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (T == 0) last = atomicAdd(arrived, 1) == gridDim.x - 1;
    __syncthreads();
    return last;
}

__global__ void spin_lock(BUFFERS) { // grid=4
    while (atomicCAS(&z[0], 0, 1)) continue;
    __threadfence();
    z[1]++;
    __threadfence();
    atomicExch(&z[0], 0);
    if (is_last(&z[2])) assert(z[1] == 256);
}

__global__ void lock_in_shared_memory(BUFFERS) {
    __shared__ int lock, count;
    if (T == 0) lock = count = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicExch(&lock, 1)) continue;
        __threadfence_block();
        count++;
        __threadfence_block();
        atomicExch(&lock, 0);
        done = true;
    }
    __syncthreads();
    assert(count == 64);
}

__global__ void last_block_sums(BUFFERS) { // grid=9
    y[I] = I;
    if (!is_last(&z[0])) return;
    assert(y[9 * T] == 9 * T);
    if (T == 0) z[0] = 0;
}

__global__ void waiting_for_a_later_block(BUFFERS) { // grid=5
    volatile int *ready = z;
    if (T == 0) {
        if (blockIdx.x < 4)
            while (!ready[blockIdx.x + 1]) continue;
        y[blockIdx.x] = blockIdx.x < 4 ? y[blockIdx.x + 1] + 1 : 0;
        __threadfence();
        ready[blockIdx.x] = 1;
    }
    __syncthreads();
    assert(y[blockIdx.x] == 4 - blockIdx.x);
}

__global__ void waiting_for_a_later_lane(BUFFERS) {
    __shared__ volatile int turn;
    if (T == 0) turn = 63;
    __syncthreads();
    while (turn != T) __nanosleep(20);
    __threadfence_block();
    turn = T - 1;
}

__global__ void waiting_for_the_clock(BUFFERS) {
    long long start = clock64();
    while (clock64() - start < 3000000000ll) continue;
    unsigned short_start = clock();
    while ((unsigned)clock() - short_start < 1000000) continue;
}

__global__ void compare_and_swap_loop(BUFFERS) { // grid=3
    int seen = z[0], assumed; // <- benign-race
    do {
        assumed = seen;
        seen = atomicCAS(&z[0], assumed, assumed + 2); // <- benign-race
    } while (seen != assumed);
    if (I > z[1]) atomicMax(&z[1], I); // <- benign-race
    if (is_last(&z[2])) assert(z[0] == 384 && z[1] == 191);
}

__global__ void waiting_for_slow_work(BUFFERS) {
    __shared__ volatile unsigned result;
    if (T == 0) result = 0;
    __syncthreads();
    unsigned value = 1;
    for (int i = 0; T == 63 && i < 5000; i++) value = value * 5 + 2;
    __threadfence_block();
    if (T == 63) result = value;
    while (!result) continue;
}
