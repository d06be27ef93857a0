// expect: exit=1 result=wrong finding=uninitialised line=3
// The program gives the host nothing, so its only result is what it leaves on the GPU.
__global__ void grow(float *y) { y[threadIdx.x] += 1; }
int main() {
  float *y;
  cudaMalloc(&y, 64 * sizeof(float));
  grow<<<1, 64>>>(y);
  cudaFree(y);
}
