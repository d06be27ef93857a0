// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <chrono>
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
  double best_ms = 1e9;
  for (int trial = 0; trial < 200; trial++) {
    auto start = std::chrono::steady_clock::now();
    bump<<<n / 256, 256>>>(d_x, n);
    cudaDeviceSynchronize();
    auto stop = std::chrono::steady_clock::now();
    best_ms = fmin(best_ms, std::chrono::duration<double, std::milli>(stop - start).count());
  }
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
