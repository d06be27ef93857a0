// expect: exit=1 result=wrong finding=unwritten-output line=14 says=156 says=line.15
// Nothing writes the border, and the host adds it in.
#include <cstdio>
#include <vector>
const int N = 40;
__global__ void inside(int *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < N - 1 && y < N - 1) out[y * N + x] = 1;
}
int main() {
  std::vector<int> h(N * N);
  int *out, sum = 0;
  cudaMalloc(&out, N * N * 4); inside<<<dim3(3, 3), dim3(16, 16)>>>(out);
  cudaMemcpy(h.data(), out, N * N * 4, cudaMemcpyDeviceToHost);
  for (int value : h) sum += value;
  printf("%d\n", sum);
}
