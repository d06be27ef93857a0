// expect: exit=0 prints=PASS says=No.hazards none=stream-race|unwritten-output|unused-result
// Each stream has a chunk of one buffer to itself, and the last chunk is short.
#include <cstdio>
__global__ void twice(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] *= 2;
}
int main() {
  const int n = 10000, chunk = 3000;
  int *h, *d, wrong = 0;
  cudaStream_t streams[4];
  cudaMallocHost(&h, n * 4);
  cudaMalloc(&d, n * 4);
  for (int i = 0; i < n; i++) h[i] = i;
  for (int s = 0; s < 4; s++) {
    int at = s * chunk, count = n - at < chunk ? n - at : chunk;
    cudaStreamCreate(&streams[s]);
    cudaMemcpyAsync(d + at, h + at, count * 4, cudaMemcpyHostToDevice, streams[s]);
    twice<<<(count + 255) / 256, 256, 0, streams[s]>>>(d + at, count);
    cudaMemcpyAsync(h + at, d + at, count * 4, cudaMemcpyDeviceToHost, streams[s]);
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < n; i++) wrong += h[i] != 2 * i;
  puts(wrong ? "FAIL" : "PASS");
}
