// expect: exit=0 prints=PASS says=No.hazards
// There is room for more blocks than were launched, and the host adds up only those that were.
#include <cstdio>
__global__ void count(int *partial, int n) {
  int total = __syncthreads_count(blockIdx.x * blockDim.x + threadIdx.x < n);
  if (threadIdx.x == 0) partial[blockIdx.x] = total;
}
int main() {
  int h[64], *partial, sum = 0;
  cudaMalloc(&partial, sizeof h);
  count<<<4, 256>>>(partial, 1000);
  cudaMemcpy(h, partial, sizeof h, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 4; i++) sum += h[i];
  puts(sum == 1000 ? "PASS" : "FAIL");
}
