// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <cstdio>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
__global__ void settle(float *x, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i];
  for (int r = 0; r < rounds; r++)
    v = v * 0.999f + 1.0f;
  x[i] = v;
}
int main() {
  const int n = 32;
  float *d_x;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMemset(d_x, 0, n * sizeof(float));
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  settle<<<1, n, 0, one>>>(d_x, 100000);
  bump<<<1, n>>>(d_x, n);
  settle<<<1, n, 0, two>>>(d_x, 100000);
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
