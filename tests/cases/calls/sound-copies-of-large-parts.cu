// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <cstdio>
#include <vector>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 1 << 22;
  float *d_x;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMemset(d_x, 0, n * sizeof(float));
  const int part = n / 64;
  std::vector<float> x(n);
  for (int first = 0; first < n; first += part)
    cudaMemcpy(d_x + first, &x[first], part * sizeof(float), cudaMemcpyHostToDevice);
  bump<<<4, 256>>>(d_x, n);
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
