// expect: exit=0 prints=PASS finding=uninitialised says=Nothing.that.comes.of.it never=No.hazards
// Both kernels warm up on memory that nothing has set, and are too large to be searched whole.
#include <cstdio>
#include <vector>
__global__ void twice(const int *x, int *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = x[i];
  for (int r = 0; r < 64; r++) v ^= r;
  y[i] = 2 * v;
}
int main() {
  const int n = 1 << 20;
  std::vector<int> h(n, 3);
  int *x, *y, *z;
  cudaMalloc(&x, n * 4); cudaMalloc(&y, n * 4); cudaMalloc(&z, n * 4);
  for (int round = 0; round < 2; round++) {
    if (round) cudaMemcpy(x, h.data(), n * 4, cudaMemcpyHostToDevice);
    twice<<<n / 256, 256>>>(x, y);
    twice<<<n / 256, 256>>>(y, z);
  }
  cudaMemcpy(h.data(), z, n * 4, cudaMemcpyDeviceToHost);
  puts(h[0] == 12 && h[n - 1] == 12 ? "PASS" : "FAIL");
}
