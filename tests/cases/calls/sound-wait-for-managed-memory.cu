// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <cstdio>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 256;
  float *x, sum = 0;
  cudaMallocManaged(&x, n * sizeof(float));
  for (int i = 0; i < n; i++)
    x[i] = 0;
  for (int step = 0; step < 100; step++) {
    bump<<<1, n>>>(x, n);
    cudaDeviceSynchronize();
    sum += x[0];
  }
  printf("sum %g\n", sum);
}
