// expect: exit=0 finding=partial-wave line=16
#include <cstdio>
__global__ void settle(float *x, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i;
  for (int r = 0; r < rounds; r++)
    v = v * 0.999f + 1.0f;
  x[i] = v;
}
int main() {
  int multiprocessors;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const int blocks = multiprocessors + 2;
  float *d_x;
  cudaMalloc(&d_x, blocks * 512 * sizeof(float));
  settle<<<blocks, 512>>>(d_x, 10000);
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
