// expect: exit=0 prints=PASS says=No.hazards none=stream-race
// Two streams read one table and add to one counter, and neither needs an order.
#include <cstdio>
__global__ void sum(const int *v, int *total) { atomicAdd(total, v[threadIdx.x]); }
int main() {
  int *v, *total, h[64], got;
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  for (int i = 0; i < 64; i++) h[i] = 1;
  cudaMalloc(&v, sizeof h);
  cudaMalloc(&total, 4);
  cudaMemcpy(v, h, sizeof h, cudaMemcpyHostToDevice);
  cudaMemset(total, 0, 4);
  sum<<<1, 64, 0, one>>>(v, total);
  sum<<<1, 64, 0, two>>>(v, total);
  cudaMemcpy(&got, total, 4, cudaMemcpyDeviceToHost);
  puts(got == 128 ? "PASS" : "FAIL");
}
