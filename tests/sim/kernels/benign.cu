// Races whose orders give one result, and twins whose orders do not.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void one_flag(BUFFERS) { // grid=2 cause=same-value
    if (x[I] > 5) z[0] = 1;         // <- benign-race
}

__global__ void one_input_for_all(BUFFERS) { // grid=2 cause=same-value
    y[0] = 2 * x[9];                         // <- benign-race
}

__global__ void equal_by_luck(BUFFERS) { // grid=2 cause=equal-values
    if (T == 0) y[0] = z[I] + 1;         // <- benign-race
}

__global__ void equal_sums_of_blocks(BUFFERS) { // grid=2 block=32 cause=equal-values
    int sum = z[I] + 1;
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (T == 0) y[0] = sum; // <- benign-race
}

__global__ void whole_warp_stores_its_sum(BUFFERS) { // cause=same-value
    int sum = x[I];
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    y[T / 32] = sum; // <- benign-race
}

__global__ void search_by_levels(BUFFERS) { // grid=2 cause=guards-store
    int next = x[I] / 3;
    if (z[next] == 0) // <- benign-race
        z[next] = 4;  // <- benign-race
}

__global__ void search_that_counts(BUFFERS) { // grid=2
    int next = x[I] / 3;
    if (z[next] == 0) { // <- race
        z[next] = 4;    // <- race
        atomicAdd(&z[100], 1);
    }
}

__global__ void search_that_notes_the_parent(BUFFERS) { // grid=2
    int next = x[I] / 3;
    if (z[next] == 0) z[next] = I + 1; // <- race
}

__global__ void test_before_a_maximum(BUFFERS) { // grid=2 cause=guards-atomic
    if (x[I] > z[0]) atomicMax(z, x[I]);         // <- benign-race
}

__global__ void test_before_a_claim(BUFFERS) { // grid=2 cause=guards-atomic
    int next = x[I] / 3;
    if (!z[next] && !atomicCAS(&z[next], 0, 1)) y[atomicAdd(&z[100], 1)] = next; // <- benign-race
}

__global__ void test_before_an_exchange(BUFFERS) { // grid=2 cause=guards-atomic
    int next = x[I] / 3;
    if (!z[next] && !atomicExch(&z[next], 1)) y[atomicAdd(&z[100], 1)] = next; // <- benign-race
}

__global__ void test_before_a_count(BUFFERS) { // grid=2
    if (z[0] < 10) atomicAdd(z, 1);            // <- race
}

__global__ void index_read_beside_its_atomic(BUFFERS) { // grid=2
    y[I] = z[0];                                        // <- race
    atomicAdd(z, 1);                                    // <- race
}

__global__ void total_tested_too_soon(BUFFERS) { // grid=4
    if (T == 1) atomicAdd(z, 1); // <- race
    __syncthreads();
    if (I == 0) y[0] = z[0] > 3; // <- race
}

__global__ void stops_once_found(BUFFERS) { // grid=4
    if (z[0]) return;                       // <- benign-race
    if (x[I] == 70) z[0] = 1;               // <- benign-race
}

__global__ void adds_zeros(BUFFERS) { // grid=2 cause=unchanged
    x[5] += z[I];                     // <- benign-race
}

__global__ void read_only_load_and_then_a_write(BUFFERS) { // cause=loaded-first
    x[T] = __ldg(&x[T]) + 1;                               // <- benign-race
}

// The trials must leave memory as the first run did.
__global__ void result_is_that_of_one_run(BUFFERS) { // grid=2 then=4
    if (z[1] == 0) z[1] = 1;                         // <- benign-race
    if (T < 2) atomicAdd(z, 1);
}
