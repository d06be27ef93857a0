// expect: exit=1 result=wrong finding=unwritten-output line=14 says=swapped never=rounded
#include <cstdio>
#include <vector>
__global__ void shade(float *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = x + y;
}
int main() {
  const int width = 200, height = 70;
  std::vector<float> h(width * height);
  float *image;
  cudaMalloc(&image, h.size() * 4);
  cudaMemset(image, 0, h.size() * 4);
  shade<<<dim3((height + 15) / 16, (width + 15) / 16), dim3(16, 16)>>>(image, width, height);
  cudaMemcpy(h.data(), image, h.size() * 4, cudaMemcpyDeviceToHost);
  puts(h.back() == width + height - 2 ? "PASS" : "FAIL");
}
