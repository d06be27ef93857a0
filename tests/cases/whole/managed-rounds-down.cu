// expect: exit=1 result=wrong finding=unwritten-output line=11 says=232
#include <cstdio>
__global__ void twice(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= 2;
}
int main() {
  int *v, n = 1000;
  cudaMallocManaged(&v, n * 4);
  for (int i = 0; i < n; i++) v[i] = 1;
  twice<<<n / 256, 256>>>(v, n);
  cudaDeviceSynchronize();
  puts(v[n - 1] == 2 ? "PASS" : "FAIL");
  cudaFree(v);
}
