// expect: exit=0 finding=needless-wait line=17|19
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
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int step = 0; step < 200; step++) {
    bump<<<n / 256, 256, 0, stream>>>(d_x, n);
    cudaStreamSynchronize(stream);
    bump<<<n / 256, 256, 0, stream>>>(d_x, n / 2);
    cudaStreamSynchronize(stream);
  }
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
