// Races, and their innocent twins.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void missing_barrier(BUFFERS) { // array=tile index=0
    __shared__ int tile[64];
    tile[T] = x[T];                    // <- race
    y[T] = T >= 32 ? tile[T - 32] : 0; // <- race
}

__global__ void read_comes_first(BUFFERS) {
    __shared__ int tile[64];
    tile[T] = x[T];                   // <- race
    y[T] = T < 32 ? tile[T + 32] : 0; // <- race
}

__global__ void missing_second_barrier(BUFFERS) {
    __shared__ int tile[64];
    for (int round = 0; round < 2; round++) {
        tile[T] = x[T] + round; // <- race
        __syncthreads();
        z[T] += tile[63 - T]; // <- race
    }
}

__global__ void between_lanes(BUFFERS) { // block=32
    __shared__ int tile[32];
    tile[T] = x[T];     // <- race
    y[T] = tile[T ^ 1]; // <- race
}

__global__ void lanes_that_wait(BUFFERS) {
    __shared__ int tile[64];
    tile[T] = x[T];
    __syncwarp(T % 32 < 16 ? 0xffff : 0xffff0000);
    y[T] = tile[T ^ 15];
    __syncwarp();
    tile[T ^ 16] = 0;
}

__global__ void waiting_for_the_wrong_lanes(BUFFERS) {
    __shared__ int tile[64];
    tile[T] = x[T]; // <- race
    __syncwarp(T % 32 < 16 ? 0xffff : 0xffff0000);
    y[T] = tile[T ^ 16]; // <- race
}

__global__ void syncwarp_for_syncthreads(BUFFERS) {
    __shared__ int tile[64];
    tile[T] = x[T]; // <- race
    __syncwarp();
    y[T] = tile[T ^ 32]; // <- race
}

__global__ void lost_update(BUFFERS) { // array=z
    z[0] += 1;                         // <- race
}

__global__ void lost_update_between_blocks(BUFFERS) { // grid=8
    if (T == 0) z[0] += 1;                            // <- race
}

__global__ void different_values(BUFFERS) {
    y[T / 2] = T; // <- race
}

__global__ void block_index_forgotten(BUFFERS) { // grid=4
    y[T] = x[I];                                 // <- race
}

__global__ void stencil_in_place(BUFFERS) { // grid=4
    int left = I ? x[I - 1] : 0;            // <- race
    __syncthreads();
    x[I] = left - 1; // <- race
}

__global__ void same_value(BUFFERS) { // grid=4 debug-only
    __shared__ int size;
    size = 5; // <- benign-race
    if (x[I] > size) z[0] = 1; // <- benign-race
}

__global__ void flag_read_too_soon(BUFFERS) {
    __shared__ int found;
    if (T == 0) found = 0;
    __syncthreads();
    if (T < 9) found = 1;      // <- race
    if (T >= 32) y[T] = found; // <- race
}

__global__ void own_element(BUFFERS) { // grid=4
    for (int i = 0; i < 3; i++) z[I] += x[I];
    y[I] = 0;
    y[I] = 1;
}

__global__ void neighbouring_bytes(BUFFERS) { // grid=4
    __shared__ char tile[64];
    tile[T] = T;
    ((char *)z)[I] += tile[T];
    ((short *)y)[I] = T;
}

__global__ void a_byte_of_a_word(BUFFERS) {
    if (T == 0) z[0] = 0x01010101;          // <- race
    if (T == 40) y[0] = ((char *)z)[3] + 1; // <- race
}

__global__ void cleared_with_no_barrier(BUFFERS) {
    __shared__ int bins[8];
    if (T < 8) bins[T] = 0;     // <- race
    atomicAdd(&bins[T % 8], 1); // <- race
}

__global__ void read_with_no_barrier(BUFFERS) {
    atomicAdd(&z[T % 8], 1); // <- race
    if (T < 8) y[T] = z[T];  // <- race
}

__global__ void tickets(BUFFERS) { // grid=4
    y[atomicAdd(&z[0], 1)] = I;
}

__global__ void no_fence_before_the_count(BUFFERS) { // grid=4 block=1
    y[I] = I;                                        // <- race
    if (atomicAdd(&z[0], 1) == 3) z[1] = y[0];       // <- race
}

__global__ void in_step(BUFFERS) {
    __shared__ volatile int tile[64];
    tile[T] = x[T];
    __syncthreads();
    if (T < 32) tile[T] += tile[T + 32]; // <- warp-in-step
    if (T < 16) tile[T] += tile[T + 16]; // <- warp-in-step
    if (T == 0) y[0] = tile[0];
}

__global__ void volatile_between_warps(BUFFERS) {
    __shared__ volatile int tile[64];
    tile[T] = x[T];      // <- race
    y[T] = tile[T ^ 32]; // <- race
}

__global__ void tree_sum(BUFFERS) { // grid=4 block=256
    __shared__ int tile[256];
    tile[T] = x[I];
    for (int step = 128; step; step /= 2) {
        __syncthreads();
        if (T < step) tile[T] += tile[T + step];
    }
    if (T == 0) atomicAdd(z, tile[0]);
}

__global__ void shortest_paths_in_place(BUFFERS) {
    __shared__ int d[8][8];
    int i = T / 8, j = T % 8;
    d[i][j] = i == j ? 0 : 1 + x[T] * 7 % 11;
    for (int k = 0; k < 8; k++) {
        __syncthreads();
        d[i][j] = min(d[i][j], d[i][k] + d[k][j]); // <- benign-race
    }
}

__global__ void hidden_by_equal_data(BUFFERS) {
    __shared__ int tile[64];
    for (int round = 0; round < 2; round++) {
        tile[T] = x[1]; // <- race
        __syncthreads();
        for (int k = 0; k < 64; k++) z[T] += tile[k]; // <- race
    }
}

__global__ void scan_in_place(BUFFERS) {
    __shared__ int tile[64];
    tile[T] = 1;
    for (int step = 1; step < 64; step *= 2) {
        __syncthreads();
        if (T >= step) tile[T] += tile[T - step]; // <- race
    }
}

__global__ void halving_with_no_barrier(BUFFERS) { // block=256
    __shared__ double tile[256];
    tile[T] = 1;
    __syncthreads();
    for (int step = 128; step; step /= 2)
        if (T < step) tile[T] += tile[T + step]; // <- race
}

__global__ void one_writes_what_many_have_read(BUFFERS) {
    __shared__ int pivot;
    if (T == 0) pivot = 3;
    __syncthreads();
    y[T] = pivot;           // <- race
    if (T == 63) pivot = 4; // <- race
}

__global__ void barrier_is_not_for_the_grid(BUFFERS) { // grid=3
    y[I] = I;                                          // <- race
    __syncthreads();
    z[I] = y[(I + 64) % 192]; // <- race
}

__device__ int total;

__global__ void device_variable(BUFFERS) { // grid=2 array=total
    if (I == 0) total = 7;                 // <- race
    __syncthreads();
    atomicAdd(&total, 1); // <- race
}

__global__ void reset_inside_the_grid(BUFFERS) { // grid=3
    if (I == 128) z[0] = 0;                      // <- race
    __syncthreads();
    atomicAdd(z, 1); // <- race
}

__global__ void lock_with_no_fence(BUFFERS) { // grid=2 block=1
    while (atomicCAS(&z[0], 0, 1)) continue;
    z[1]++; // <- race
    atomicExch(&z[0], 0);
}

__global__ void fence_alone(BUFFERS) { // grid=2
    y[I] = I;                          // <- race
    __threadfence();
    z[I] = y[I ^ 64]; // <- race
}

__global__ void private_histogram(BUFFERS) { // grid=4
    __shared__ int bins[8];
    if (T < 8) bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[x[I] % 8], 1);
    __syncthreads();
    if (T < 8) atomicAdd(&z[T], bins[T]);
}

__global__ void histogram_read_too_soon(BUFFERS) { // grid=4
    __shared__ int bins[8];
    if (T < 8) bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[x[I] % 8], 1);        // <- race
    if (T < 8) atomicAdd(&z[T], bins[T]); // <- race
}

__global__ void volatile_is_not_atomic(BUFFERS) {
    *(volatile int *)z += 1; // <- race warp-in-step
}
