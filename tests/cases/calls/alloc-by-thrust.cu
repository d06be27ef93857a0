// expect: exit=0 finding=alloc-in-loop line=12
#include <thrust/device_vector.h>
#include <cstdio>
__global__ void bump(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += 1;
}
int main() {
  const int n = 1024;
  for (int step = 0; step < 50; step++) {
    thrust::device_vector<float> scratch(n);
    bump<<<n / 256, 256>>>(thrust::raw_pointer_cast(scratch.data()), n);
  }
  printf("done\n");
}
