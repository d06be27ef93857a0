// expect: exit=0 finding=alloc-in-loop line=13
#include <cstdio>
#include <vector>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int rows = 1000, n = 1024;
  std::vector<float *> d_rows(rows);
  for (int row = 0; row < rows; row++)
    cudaMalloc(&d_rows[row], n * sizeof(float));
  float *d_x = d_rows[0];
  cudaMemset(d_x, 0, n * sizeof(float));
  bump<<<n / 256, 256>>>(d_x, n);
  float value;
  cudaMemcpy(&value, d_x, sizeof(float), cudaMemcpyDeviceToHost);
  printf("value %g\n", value);
}
