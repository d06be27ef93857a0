// expect: exit=0 prints=PASS
// Threads past the end read the last element while its owner writes it, and store nothing.
#include <cstdio>
__global__ void twice(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int mine = v[min(i, n - 1)];
  if (i < n) v[i] = 2 * mine;
}
int main() {
  int h[1000], *v;
  for (int i = 0; i < 1000; i++) h[i] = i;
  cudaMalloc(&v, sizeof h);
  cudaMemcpy(v, h, sizeof h, cudaMemcpyHostToDevice);
  twice<<<4, 256>>>(v, 1000);
  cudaMemcpy(h, v, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[999] == 1998 ? "PASS" : "FAIL");
}
