// expect: exit=0 prints=PASS none=missing-wait
// The host looks at the flag early on purpose, and uses the value only once the flag is up.
#include <cstdio>
__global__ void tell(int *value, volatile int *flag) {
  *value = 7;
  __threadfence_system();
  *flag = 1;
}
int main() {
  int *value, *flag;
  cudaMallocHost(&value, 4);
  cudaMallocHost(&flag, 4);
  *value = *flag = 0;
  tell<<<1, 1>>>(value, flag);
  if (!*(volatile int *)flag) cudaDeviceSynchronize();
  puts(*value == 7 ? "PASS" : "FAIL");
}
