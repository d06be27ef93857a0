// expect: exit=1 result=wrong finding=uninitialised line=6 says=reaches.the.host.*cudaMemset never=fill.=
// The padding of a prefix sum is never set, goes through a copy on the GPU, and is printed as the total.
#include <cstdio>
__global__ void step(const int *from, int *to, int gap) {
  int i = threadIdx.x;
  to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}
int main() {
  const int n = 100, padded = 128;
  int h[n], *a, *b, *last, total;
  for (int &v : h) v = 1;
  cudaMalloc(&a, padded * sizeof(int)); cudaMalloc(&b, padded * sizeof(int)); cudaMalloc(&last, sizeof(int));
  cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice);
  for (int gap = 1; gap < padded; gap *= 2) { step<<<1, padded>>>(a, b, gap); int *t = a; a = b; b = t; }
  cudaMemcpy(last, a + padded - 1, sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemcpy(&total, last, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", total);
}
