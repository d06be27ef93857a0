// expect: exit=1 result=wrong finding=unwritten-output line=5 says=threadIdx.x says=996
#include <cstdio>
__global__ void fill(int *v, int n) {
  int i = blockIdx.x;
  if (i < n) v[i] = i;
}
int main() {
  int h[1000], *v;
  cudaMalloc(&v, sizeof h);
  fill<<<4, 256>>>(v, 1000);
  cudaMemcpy(h, v, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[999] == 999 ? "PASS" : "FAIL");
}
