// expect: finding=unused-result line=14 says=232 says=rounded.down never=No.hazards
#include <cstdio>
#include <vector>
__global__ void sum(const int *x, int *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, x[i]);
}
int main() {
  std::vector<int> h(1000, 1);
  int *x, *total, got = 0;
  cudaMalloc(&x, 4000); cudaMalloc(&total, 4);
  cudaMemcpy(x, h.data(), 4000, cudaMemcpyHostToDevice);
  cudaMemset(total, 0, 4);
  sum<<<1000 / 256, 256>>>(x, total, 1000);
  cudaMemcpy(&got, total, 4, cudaMemcpyDeviceToHost);
  puts(got == 1000 ? "PASS" : "FAIL");
}
