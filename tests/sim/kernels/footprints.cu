// Half of x, a quarter of y, and two words of z that only late blocks reach.
__global__ void scattered(const int *x, short *y, int *z) {
    int row = blockIdx.x * 16 + threadIdx.y;
    int value = x[row * 32 + threadIdx.x];
    y[(row * 16 + threadIdx.x) * 4 + 1] = value;
    if (blockIdx.x >= 1998) atomicAdd(&z[blockIdx.x - 1993], 1);
}
