// expect: exit=0 finding=alloc-in-loop line=16
#include <cstdio>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 1024;
  float *d_x;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMemset(d_x, 0, n * sizeof(float));
  float sum = 0;
  for (int step = 0; step < 20; step++) {
    float *staging;
    cudaMallocHost(&staging, n * sizeof(float));
    bump<<<n / 256, 256>>>(d_x, n);
    cudaMemcpy(staging, d_x, n * sizeof(float), cudaMemcpyDeviceToHost);
    sum += staging[0];
    cudaFreeHost(staging);
  }
  printf("sum %g\n", sum);
}
