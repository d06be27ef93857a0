// expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
#include <cstdio>
#include <vector>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 1024;
  float *d_x;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMemset(d_x, 0, n * sizeof(float));
  std::vector<float> progress(1000);
  int step = 0;
  do {
    bump<<<n / 256, 256>>>(d_x, n);
    cudaDeviceSynchronize();
    cudaMemcpy(&progress[step], d_x, sizeof(float), cudaMemcpyDeviceToHost);
  } while (progress[step++] < 200);
  printf("%d steps\n", step);
}
