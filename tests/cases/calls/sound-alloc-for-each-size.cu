// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <chrono>
#include <cstdio>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  for (int n = 256; n <= 16384; n += 256) {
    auto start = std::chrono::steady_clock::now();
    float *d_x, value;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMemset(d_x, 0, n * sizeof(float));
    bump<<<n / 256, 256>>>(d_x, n);
    cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    auto stop = std::chrono::steady_clock::now();
    printf("%d: %g after %.3f ms\n", n, value, std::chrono::duration<double, std::milli>(stop - start).count());
  }
}
