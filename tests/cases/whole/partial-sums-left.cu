// expect: finding=unused-result says=384 says=128 never=No.hazards
// The second kernel has 256 threads for 384 partial sums.
#include <cstdio>
__global__ void first(int *partial) {
  if (threadIdx.x == 0) partial[blockIdx.x] = blockDim.x;
}
__global__ void second(const int *partial, int *total) { atomicAdd(total, partial[threadIdx.x]); }
int main() {
  int *partial, *total, got;
  cudaMalloc(&partial, 384 * 4); cudaMalloc(&total, 4);
  cudaMemset(total, 0, 4);
  first<<<384, 32>>>(partial);
  second<<<1, 256>>>(partial, total);
  cudaMemcpy(&got, total, 4, cudaMemcpyDeviceToHost);
  puts(got == 384 * 32 ? "PASS" : "FAIL");
}
