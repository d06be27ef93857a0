// expect: exit=0 prints=arrived.100
// Every block is on the GPU at once, so the wait ends.
#include <cstdio>
__global__ void meet(int *arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
  }
  __syncthreads();
}
int main() {
  int *there, arrived = 0;
  cudaMalloc(&there, sizeof(int));
  cudaMemset(there, 0, sizeof(int));
  meet<<<100, 1024>>>(there);
  cudaMemcpy(&arrived, there, sizeof(int), cudaMemcpyDeviceToHost);
  printf("arrived %d\n", arrived);
}
