// expect: exit=0 never=bounds
#define MAKE(name, factor)                                  \
  __global__ void name##_kernel(float *scaled, int n) {     \
    int i = blockIdx.x * blockDim.x + threadIdx.x;          \
    if (i < n) scaled[i] = factor * i;                      \
  }
MAKE(twice, 2)
int main() {
  float *y;
  cudaMalloc(&y, 1000 * sizeof(float));
  twice_kernel<<<4, 256>>>(y, 1000);
  cudaDeviceSynchronize();
}
