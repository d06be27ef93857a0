// expect: exit=0 finding=tiny-copies line=17|19
#include <cstdio>
#include <vector>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 256;
  float *d_x;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMemset(d_x, 0, n * sizeof(float));
  const int rows = 300;
  std::vector<float> table(rows * n);
  for (int row = 0; row < rows; row++) {
    cudaMemcpy(d_x, &table[row * n], n * sizeof(float), cudaMemcpyHostToDevice);
    bump<<<1, n>>>(d_x, n);
    cudaMemcpy(&table[row * n], d_x, n * sizeof(float), cudaMemcpyDeviceToHost);
  }
  printf("value %g\n", table[0]);
}
