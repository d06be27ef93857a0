// expect: exit=0 prints=PASS none=race|benign-race|divergent-barrier
// libcu++ and cooperative groups order memory with releases, acquires and barriers of their own.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/semaphore>
namespace cg = cooperative_groups;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);
__global__ void relay(int *values, int *ready, int *total) {
  __shared__ int kept[64];
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  kept[threadIdx.x] = 1;
  warp.sync();
  int one = kept[threadIdx.x ^ 1];
  if (threadIdx.x > 0) return;
  int b = blockIdx.x;
  if (b > 0) {
    cuda::atomic_ref<int, cuda::thread_scope_device> before(ready[b - 1]);
    while (!before.load(cuda::memory_order_acquire)) {}
  }
  values[b] = b > 0 ? values[b - 1] + one : one;
  cuda::atomic_ref<int, cuda::thread_scope_device>(ready[b]).store(1, cuda::memory_order_release);
  turn.acquire();
  *total += values[b];
  turn.release();
}
int main() {
  int *all, total;
  cudaMalloc(&all, 17 * 4);
  cudaMemset(all, 0, 17 * 4);
  relay<<<8, 64>>>(all, all + 8, all + 16);
  cudaMemcpy(&total, all + 16, 4, cudaMemcpyDeviceToHost);
  puts(total == 36 ? "PASS" : "FAIL");
}
