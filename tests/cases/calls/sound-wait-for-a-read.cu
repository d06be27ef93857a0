// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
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
  float *seen, sum = 0;
  cudaMallocHost(&seen, sizeof(float));
  for (int step = 0; step < 200; step++) {
    bump<<<n / 256, 256>>>(d_x, n);
    cudaMemcpyAsync(seen, d_x, sizeof(float), cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
    sum += *seen;
  }
  printf("sum %g\n", sum);
}
