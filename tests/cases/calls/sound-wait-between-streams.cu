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
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  for (int step = 0; step < 100; step++) {
    bump<<<n / 256, 256, 0, one>>>(d_x, n);
    cudaStreamSynchronize(one);
    bump<<<n / 256, 256, 0, two>>>(d_x, n);
    cudaStreamSynchronize(two);
  }
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
