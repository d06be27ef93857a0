// expect: exit=0 prints=PASS says=No.hazards
// Nothing writes the border, and the host looks only inside it.
#include <cstdio>
const int N = 40;
__global__ void inside(int *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < N - 1 && y < N - 1) out[y * N + x] = x;
}
int main() {
  int h[N * N], *out, wrong = 0;
  cudaMalloc(&out, sizeof h);
  inside<<<dim3(3, 3), dim3(16, 16)>>>(out);
  cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
  for (int y = 1; y < N - 1; y++)
    for (int x = 1; x < N - 1; x++) wrong += h[y * N + x] != x;
  puts(wrong ? "FAIL" : "PASS");
}
