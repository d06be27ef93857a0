// expect: exit=1 result=wrong finding=unwritten-output line=14 says=along.y says=384
// The image is changed in place, so every element has a value, and six rows keep their old ones.
#include <cstdio>
#include <vector>
__global__ void brighten(int *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] += 1;
}
int main() {
  std::vector<int> h(64 * 70, 1);
  int *image;
  cudaMalloc(&image, h.size() * 4);
  cudaMemcpy(image, h.data(), h.size() * 4, cudaMemcpyHostToDevice);
  brighten<<<dim3(64 / 16, 70 / 16), dim3(16, 16)>>>(image, 64, 70);
  cudaMemcpy(h.data(), image, h.size() * 4, cudaMemcpyDeviceToHost);
  puts(h.back() == 2 ? "PASS" : "FAIL");
}
