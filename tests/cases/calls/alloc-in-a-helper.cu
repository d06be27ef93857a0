// expect: exit=0 finding=alloc-in-loop line=11
#include <cstdio>
#include <vector>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
void step(float *host, int n) {
  float *d_x;
  cudaMalloc(&d_x, 1 << 22);
  cudaMemcpy(d_x, host, n * sizeof(float), cudaMemcpyHostToDevice);
  bump<<<n / 256, 256>>>(d_x, n);
  cudaMemcpy(host, d_x, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_x);
}
int main() {
  std::vector<float> x(1024);
  for (int i = 0; i < 50; i++)
    step(x.data(), 1024);
  printf("value %g\n", x[0]);
}
