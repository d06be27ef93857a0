// expect: exit=0 finding=default-stream line=21
#include <cstdio>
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
  float x[jobs * n];
  for (int j = 0; j < jobs; j++) {
    settle<<<1, n, 0, streams[j]>>>(d_x + j * n, 100000);
    cudaMemcpy(x + j * n, d_x + j * n, n * sizeof(float), cudaMemcpyDeviceToHost);
  }
  printf("value %g\n", x[0]);
}
