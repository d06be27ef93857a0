// expect: exit=0 finding=default-stream line=23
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
  float *x;
  cudaMallocHost(&x, jobs * n * sizeof(float));
  for (int i = 0; i < jobs * n; i++)
    x[i] = 0;
  for (int j = 0; j < jobs; j++) {
    cudaMemcpyAsync(d_x + j * n, x + j * n, n * sizeof(float), cudaMemcpyHostToDevice, streams[j]);
    settle<<<1, n>>>(d_x + j * n, 100000);
    cudaMemcpyAsync(x + j * n, d_x + j * n, n * sizeof(float), cudaMemcpyDeviceToHost, streams[j]);
  }
  cudaDeviceSynchronize();
  printf("value %g\n", x[0]);
}
