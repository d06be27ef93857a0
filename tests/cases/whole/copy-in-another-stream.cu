// expect: exit=1 result=wrong finding=stream-race line=13 none=unused-result says=copy.out says=cudaStreamWaitEvent
// The default stream does not wait for a non-blocking one.
#include <cstdio>
__global__ void fill(int *v) { v[threadIdx.x] = threadIdx.x; }
int main() {
  int *v, h[64];
  cudaStream_t side;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaMalloc(&v, sizeof h);
  cudaMemset(v, 0, sizeof h);
  cudaDeviceSynchronize();
  fill<<<1, 64, 0, side>>>(v);
  cudaMemcpy(h, v, sizeof h, cudaMemcpyDeviceToHost);
  puts(h[63] == 63 ? "PASS" : "FAIL");
}
