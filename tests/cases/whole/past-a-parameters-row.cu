// expect: exit=1 result=wrong finding=out-of-bounds line=4 says=box\[0\]\[0\]\[6\]
// The parameter's type says how long the rows are, and the block is wider.
__global__ void clear(float (*box)[5][6]) {
  if (threadIdx.y < 4) box[blockIdx.x][threadIdx.y][threadIdx.x] = 0;
}
int main() {
  float (*box)[5][6], first;
  cudaMalloc(&box, 4 * sizeof *box);
  clear<<<4, dim3(8, 8)>>>(box);
  cudaMemcpy(&first, box, sizeof first, cudaMemcpyDeviceToHost);
}
