// Fences, scopes, locks and flags that do not order what they seem to, and twins that do.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void message(BUFFERS) { // grid=2 block=1
    if (I == 0) {
        y[0] = 7;
        __threadfence();
        atomicExch(&z[0], 1);
    } else {
        while (!atomicAdd(&z[0], 0)) continue;
        __threadfence();
        assert(y[0] == 7);
    }
}

__global__ void fence_after_the_flag(BUFFERS) { // grid=2 block=1 cause=after-signal
    if (I == 0) {
        y[0] = 7; // <- race
        atomicExch(&z[0], 1);
        __threadfence();
    } else {
        while (!atomicAdd(&z[0], 0)) continue;
        __threadfence();
        y[1] = y[0]; // <- race
    }
}

__global__ void write_after_the_fence(BUFFERS) { // grid=2 block=1 cause=after-signal
    if (I == 0) {
        __threadfence();
        y[0] = 7; // <- race
        atomicExch(&z[0], 1);
    } else {
        while (!atomicAdd(&z[0], 0)) continue;
        __threadfence();
        y[1] = y[0]; // <- race
    }
}

__global__ void another_flag_is_read(BUFFERS) { // grid=2 block=1 cause=unknown
    if (I == 0) {
        y[0] = 7; // <- race
        __threadfence();
        atomicExch(&z[0], 1);
    } else if (atomicAdd(&z[1], 1) == 0) {
        __threadfence();
        y[1] = y[0]; // <- race
    }
}

__global__ void fence_of_one_block(BUFFERS) { // grid=2 block=1 cause=after-signal
    if (I == 0) {
        y[0] = 7; // <- race
        __threadfence_block();
        atomicExch(&z[0], 1);
    } else {
        while (!atomicAdd(&z[0], 0)) continue;
        y[1] = y[0]; // <- race
    }
}

__global__ void fence_of_one_block_for_that_block(BUFFERS) {
    if (T == 0) {
        y[0] = 7;
        __threadfence_block();
        atomicExch_block(&z[0], 1);
    } else if (T == 32) {
        while (!atomicAdd_block(&z[0], 0)) continue;
        __threadfence_block();
        assert(y[0] == 7);
    }
}

__global__ void passed_along_a_chain(BUFFERS) { // grid=3 block=1
    if (I == 0) y[0] = 7;
    while (atomicAdd(&z[0], 0) != I) continue;
    __threadfence();
    if (I == 2) assert(y[0] == 7);
    atomicAdd(&z[0], 1);
}

__global__ void another_thread_fences(BUFFERS) { // grid=2 cause=unknown
    y[I] = I;                                    // <- race
    if (T > 0) return;
    __threadfence();
    if (atomicAdd(&z[0], 1) == 1) z[1] = y[1]; // <- race
}

__global__ void one_thread_fences_for_its_block(BUFFERS) { // grid=2
    y[I] = I;
    __syncthreads();
    if (T > 0) return;
    __threadfence();
    if (atomicAdd(&z[0], 1) == 1) assert(y[63] + y[127] == 190);
}

__global__ void release_and_acquire(BUFFERS) { // grid=2 block=1
    int seen = 0;
    if (I == 0) {
        y[0] = 7;
        asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(z) : "memory");
        return;
    }
    while (!seen) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(z) : "memory");
    assert(y[0] == 7);
}

__global__ void relaxed_flag(BUFFERS) { // grid=2 block=1 cause=after-signal
    int seen = 0;
    if (I == 0) {
        y[0] = 7; // <- race
        asm volatile("st.relaxed.gpu.u32 [%0], 1;" ::"l"(z) : "memory");
        return;
    }
    while (!seen) asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(z) : "memory");
    y[1] = y[0]; // <- race
}

__global__ void release_and_no_acquire(BUFFERS) { // grid=2 block=1 cause=after-signal
    int seen = 0;
    if (I == 0) {
        y[0] = 7; // <- race
        asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(z) : "memory");
        return;
    }
    while (!seen) asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(z) : "memory");
    y[1] = y[0]; // <- race
}

__global__ void atomic_of_one_block(BUFFERS) { // grid=2 cause=block-atomic
    atomicAdd_block(z, 1);                     // <- race
}

__global__ void atomics_of_two_scopes(BUFFERS) { // grid=2 block=1 cause=block-atomic
    if (I == 0) atomicMax(z, 1);                 // <- race
    if (I == 1) atomicMin_block(z, -1);          // <- race
}

__global__ void each_block_has_its_own_word(BUFFERS) { // grid=2
    atomicAdd_block(&z[blockIdx.x], 1);
    atomicAdd_system(&z[2], 1);
}

__global__ void volatile_inside_a_lock(BUFFERS) { // grid=2 block=1 cause=at-lock
    while (atomicCAS(&z[0], 0, 1)) continue;
    *(volatile int *)&z[1] += 1; // <- race
    atomicExch(&z[0], 0);
}

__global__ void no_fence_after_taking(BUFFERS) { // grid=2 block=1 cause=at-lock
    while (atomicCAS(&z[0], 0, 1)) continue;
    z[1]++; // <- race
    __threadfence();
    atomicExch(&z[0], 0);
}

__global__ void write_after_giving_back(BUFFERS) { // grid=2 block=1 cause=unknown
    while (atomicCAS(&z[0], 0, 1)) continue;
    __threadfence();
    y[I] = z[1]; // <- race
    __threadfence();
    atomicExch(&z[0], 0);
    if (I == 1) z[1] = 5; // <- race
}

__global__ void two_locks_for_one_count(BUFFERS) { // grid=4 block=1
    while (atomicCAS(&z[I % 2], 0, 1)) continue;
    __threadfence();
    z[2]++; // <- race
    __threadfence();
    atomicExch(&z[I % 2], 0);
}

__global__ void a_lock_for_each_bin(BUFFERS) { // grid=2
    int bin = x[I] % 4;
    for (bool done = false; !done;) {
        if (atomicCAS(&z[bin], 0, 1)) continue;
        __threadfence();
        z[4 + bin]++;
        __threadfence();
        atomicExch(&z[bin], 0);
        done = true;
    }
}

__global__ void ticket_lock(BUFFERS) { // grid=4 block=1
    int ticket = atomicAdd(&z[0], 1);
    while (*(volatile int *)&z[1] != ticket) continue;
    __threadfence();
    z[2] += I;
    __threadfence();
    atomicAdd(&z[1], 1);
}

__global__ void barrier_of_the_grid_by_hand(BUFFERS) { // grid=3
    for (int round = 1; round <= 4; round++) {
        if (round % 2) y[I] = I + round;
        if (round % 2 == 0) assert(y[191 - I] == 190 - I + round);
        __syncthreads();
        if (T == 0) {
            __threadfence();
            atomicAdd(z, 1);
            while (*(volatile int *)z < 3 * round) continue;
            __threadfence();
        }
        __syncthreads();
    }
}

__global__ void shuffle_between(BUFFERS) { // block=32
    __shared__ int tile[32];
    tile[T] = x[T]; // <- race
    int first = __shfl_sync(~0u, T, 0);
    y[T] = tile[T ^ 1] + first; // <- race
}

__global__ void vote_between(BUFFERS) { // block=32
    __shared__ int tile[32];
    tile[T] = x[T];                                   // <- race
    if (__any_sync(~0u, x[T] > 3)) y[T] = tile[T ^ 1]; // <- race
}

__global__ void read_only_load_of_a_write(BUFFERS) { // cause=read-only-load
    x[T] = -T;                                       // <- race
    __syncthreads();
    y[T] = __ldg(&x[63 - T]); // <- race
}

__global__ void read_only_load_of_other_elements(BUFFERS) {
    x[T] = -T;
    y[T] = __ldg(&x[64 + T]);
}

// Only the first and the last reader wait for the writer's lanes.
__global__ void a_reader_in_the_middle(BUFFERS) { // block=32
    y[T] = x[0];                                  // <- race
    if (T == 0 || T == 31) __syncwarp(0x80000001);
    if (T == 31) x[0] = 9; // <- race
}

__global__ void after_very_many_barriers(BUFFERS) { // block=2 instructions=9000000
    __shared__ int last;
    for (int round = 0; round < 270000; round++) {
        if (T == 0) last = round;
        __syncthreads();
    }
    if (T == 0) z[0] = last;     // <- race
    if (T == 1) y[0] = z[0] + 1; // <- race
}
