// Kernels that cannot finish.
#define BUFFERS int *x, int *y, int *z
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void null_pointer(BUFFERS) {
    *(int *)(size_t)x[0] = 1; // <- address out-of-bounds
}

__global__ void host_pointer(BUFFERS) {
    y[0] = *(int *)0x7ffe12345678; // <- address out-of-bounds
}

__global__ void misaligned(BUFFERS) {
    z[0] = *(double *)(x + 1); // <- misaligned
}

__global__ void assertion(BUFFERS) { // prints=thread:..5,0,0..Assertion.*<.5..failed
    assert(T < 5);                   // <- assert
}

__global__ void trapped(BUFFERS) {
    __trap(); // <- trap
}

__global__ void unknown_instruction(BUFFERS) {
    if (T > 99) asm volatile("never.reached;");
    asm volatile("frobnicate.b32 %0;" ::"r"(T)); // <- unsupported
}

__global__ void unknown_modifier(BUFFERS) {
    asm volatile("add.sideways.s32 %0, %0, 1;" : "+r"(z[T])); // <- unsupported
}

__global__ void endless_outer_loop(BUFFERS) {
    for (unsigned i = 9; i + 1 > 0 || x[1]; i--) // <- endless
        for (int j = 0; j < 100; j++) z[T] += j;
}

__global__ void endless_with_barriers(BUFFERS) {
    while (x[1]) __syncthreads(); // <- endless
}

// The loop is entered in its middle, so its way back is from the shuffle and is no branch.
#define SHUFFLING "{ bra B; A: shfl.sync.bfly.b32 %0, %0, 1, 31, -1; B: add.s32 %0, %0, 1; bra A; }"
__global__ void endless_with_shuffles(BUFFERS) {
    int v = x[T];
    asm volatile(SHUFFLING : "+r"(v)); // <- endless
    y[T] = v;
}

__device__ int deeper(int depth);

__global__ void endless_recursion(BUFFERS) { // debug-only
    y[0] = deeper(0);
}

__device__ int deeper(int depth) {
    return deeper(depth + 1) + 1; // <- stack
}

__global__ void bad_function_pointer(BUFFERS) {
    ((void (*)())x)(); // <- address
}

__global__ void freed_twice(BUFFERS) { // block=1
    void *mine = malloc(4);
    free(mine);
    free(mine); // <- address
}
