// expect: exit=0 finding=tiny-copies line=17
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
  bump<<<n / 256, 256>>>(d_x, n);
  float sum = 0;
  for (int i = 0; i < n; i++) {
    float value;
    cudaMemcpy(&value, d_x + i, sizeof(float), cudaMemcpyDeviceToHost);
    sum += value;
  }
  printf("sum %g\n", sum);
}
