// expect: exit=0 finding=race line=4 says=comment.allows never=No.hazards
// Any thread's number will do, and the program says so.
__global__ void pick(int *winner) {
  *winner = threadIdx.x; // warpwatch: allow race
}
int main() {
  int *winner, who;
  cudaMalloc(&winner, 4);
  pick<<<1, 64>>>(winner);
  cudaMemcpy(&who, winner, 4, cudaMemcpyDeviceToHost);
  return who < 0;
}
