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
  const int jobs = 4, n = 32;
  cudaStream_t streams[jobs];
  for (int j = 0; j < jobs; j++)
    cudaStreamCreate(&streams[j]);
  float *d_x;
  cudaMalloc(&d_x, jobs * n * sizeof(float));
  cudaMemset(d_x, 0, jobs * n * sizeof(float));
  for (int step = 0; step < 3; step++) {
    for (int j = 0; j < jobs; j++)
      settle<<<1, n, 0, streams[j]>>>(d_x + j * n, 50000);
    bump<<<1, jobs * n>>>(d_x, jobs * n);
  }
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
