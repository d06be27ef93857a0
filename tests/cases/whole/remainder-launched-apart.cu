// expect: exit=0 prints=PASS says=No.hazards none=unwritten-output|unused-result
// The grid rounds down on purpose, and a second launch does the rest.
#include <cstdio>
__global__ void twice(int *v, int n, int from) {
  int i = from + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= 2;
}
int main() {
  const int n = 1000;
  int h[n], *v;
  for (int i = 0; i < n; i++) h[i] = i;
  cudaMalloc(&v, sizeof h);
  cudaMemcpy(v, h, sizeof h, cudaMemcpyHostToDevice);
  for (int round = 0; round < 2; round++) {
    twice<<<1, n % 256>>>(v, n, n / 256 * 256);
    twice<<<n / 256, 256>>>(v, n, 0);
  }
  cudaMemcpy(h, v, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[n - 1] == 4 * (n - 1) ? "PASS" : "FAIL");
}
