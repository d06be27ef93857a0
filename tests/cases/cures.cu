// Races and barriers, each with its cure. tests/program/cures.c describes the marks.

//# a neighbour's element, read before it is written
//= x[i - i % 256 + 255 - i % 256]
//? between lines 4 and 5
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  tile[t] = x[i];
  y[i] = tile[255 - t];
}

//# the write is in a guard, and the read in a loop
//= x[i / 256 * 256] + x[i / 256 * 256 + 1] + x[i / 256 * 256 + 2]
//? between lines 6 and 7
__global__ void k(const int *x, int *y, int n) {
  __shared__ int first[3];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, sum = 0;
  if (t < 3) {
    first[t] = x[i];
  }
  for (int j = 0; j < 3; j++) {
    sum += first[j];
  }
  y[i] = sum;
}

//# a tile is read in an inner loop, and overwritten in the next round
//= x[0] + x[1] + x[256] + x[257]
//? another __syncthreads\(\) after line 9
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, sum = 0;
  for (int round = 0; round < (n / 2048); round++) {
    tile[t] = x[round * 256 + t];
    __syncthreads();
    for (int j = 0; j < 2; j++) {
      if (t >= 0) sum += tile[j];
    }
  }
  y[blockIdx.x * 256 + t] = sum;
}

//# a loop over tiles with neither barrier
//= x[255 - i % 256] + x[511 - i % 256]
//? between lines 5 and 6, and another after line 6
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, sum = 0;
  for (int round = 0; round < 2; round++) {
    tile[t] = x[round * 256 + t];
    sum += tile[255 - t];
  }
  y[blockIdx.x * 256 + t] = sum;
}

//# a tree sum whose loop has no barrier
//= 32640
//? after line 9
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) {
      part[t] += part[t + half];
    }
  }
  y[blockIdx.x * 256 + t] = part[0];
}

//# a function with a barrier is called twice
//= x[i / 256 * 256] + x[i / 256 * 256] + 1
//? next call.*before line 3
__device__ int first_of_block(int value) {
  __shared__ int first;
  if (threadIdx.x == 0) first = value;
  __syncthreads();
  return first;
}
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  y[i] = first_of_block(x[i]) + first_of_block(x[i] + 1);
}

//# shared counters are cleared with no barrier
//= 64
//? between lines 3 and 4
__global__ void k(const int *x, int *y, int n) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  atomicAdd(&bins[threadIdx.x % 4], 1);
  __syncthreads();
  y[blockIdx.x * 256 + threadIdx.x] = bins[1];
}

//# both accesses are in one guard
//= i % 256 < 200 ? x[i - i % 256 + 199 - i % 256] : 0
//? Split the branch on line 4 in two, before line 6
//> x[i]; => x[i]; } __syncthreads(); if (t < 200) {
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  if (t < 200) {
    tile[t] = x[i];
    y[i] = tile[199 - t];
  }
}

//# a scan that reads and writes in one step
//= i % 256 + 1
//? read into a variable.*outside the branch on line 7
//> if (t >= gap) sums[t] += sums[t - gap]; => int left = t >= gap ? sums[t - gap] : 0; __syncthreads(); sums[t] += left;
__global__ void k(const int *x, int *y, int n) {
  __shared__ int sums[256];
  int t = threadIdx.x;
  sums[t] = 1;
  for (int gap = 1; gap < 256; gap *= 2) {
    __syncthreads();
    if (t >= gap) sums[t] += sums[t - gap];
  }
  y[blockIdx.x * 256 + t] = sums[t];
}

//# counts that threads share
//= i < 16 ? 256 : 0
//? use atomicAdd
//> y[bin] = old + 1 => atomicAdd(&y[bin], 1)
//> int old = y[bin]; =>
__global__ void k(const int *x, int *y, int n) {
  int bin = (blockIdx.x * blockDim.x + threadIdx.x) % 16;
  int old = y[bin];
  y[bin] = old + 1;
}

//# a count through a function's pointer
//= i == 0 ? 4096 : 0
//? use atomicAdd
//> ++*counter => atomicAdd(counter, 1)
__device__ void count(int *counter) { ++*counter; }
__global__ void k(const int *x, int *y, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n) count(y);
}

//# bits of one word
//= i < 128 ? -1 : 0
//? use atomicOr
//> y[i / 32] |= 1 << i % 32 => atomicOr(&y[i / 32], 1 << i % 32)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i / 32] |= 1 << i % 32;
}

//# a minimum by a test and a store
//= i == 0 ? -4096 : 0
//? use atomicMin
//> if (v < *y) *y = v => atomicMin(y, v)
__global__ void k(const int *x, int *y, int n) {
  int v = -1 - (int)(blockIdx.x * blockDim.x + threadIdx.x);
  if (v < *y) *y = v;
}

//# a product that threads share
//= i == 0 ? 65535 : 0
//? use a loop of atomicCAS
//> *y = *y * 2 + 1; => for (int old = *y, seen; (seen = atomicCAS(y, old, old * 2 + 1)) != old;) old = seen;
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x == 0) *y = *y * 2 + 1;
}

//# two lines add to the same totals
//= 3
//? atomicAdd on both lines
//> y[i] += 1 => atomicAdd(&y[i], 1)
//> y[n - 1 - i] += 2 => atomicAdd(&y[n - 1 - i], 2)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += 1;
  y[n - 1 - i] += 2;
}

//# a barrier is taken to hold the whole grid
//= (4095 - i) * 7 % 1000 + 1
//? Write to another buffer than x, or split the kernel in two
//> __syncthreads(); => } __global__ void then(int *x, int *y, int n) { int i = blockIdx.x * 256 + threadIdx.x;
//> x, y, n) => x, y, n) gpu.launch('then', { grid = 16, block = 256 }, x, y, n)
__global__ void k(int *x, int *y, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  x[i] += 1;
  __syncthreads();
  y[i] = x[n - 1 - i];
}

//# each block writes the same elements
//= i / 256 + 1
//? leaves out blockIdx
//> y[threadIdx.x] => y[blockIdx.x * blockDim.x + threadIdx.x]
__global__ void k(const int *x, int *y, int n) {
  y[threadIdx.x] = blockIdx.x + 1;
}

//# a total is read before its atomics are done
//= i == 0 ? 4096 : i == 1 ? 2048 : 0
//? a race.*read y in a later kernel
//> if (blockIdx.x + threadIdx.x == 0) => } __global__ void then(int *y) {
//> x, y, n) => x, y, n) gpu.launch('then', { grid = 1, block = 1 }, y)
__global__ void k(const int *x, int *y, int n) {
  atomicAdd(y, 1);
  __syncthreads();
  if (blockIdx.x + threadIdx.x == 0) y[1] = y[0] / 2;
}

//# a shuffle in a warp that is not full | gpu.launch("k", { grid = 1, block = 20 }, x, y, n)
//= i == 0 ? 20 : 0
//? launch a multiple of 32 threads
//> block = 20 => block = 32
__global__ void k(const int *x, int *y, int n) {
  int sum = threadIdx.x < 20;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) y[0] = sum;
}

//# a mask that leaves out lanes that make the call
//= i / 32 * 32
//? must name every lane
//> 0xffff, => 0xffffffff,
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  y[i] = __shfl_sync(0xffff, i, 0);
}

//# two threads can both claim one slot
//= i < 64 ? 1 : i == 64 ? 64 : 0
//? atomicCAS
//> y[slot] == 0 => atomicCAS(&y[slot], 0, 1) == 0
//> y[slot] = 1; =>
__global__ void k(const int *x, int *y, int n) {
  int slot = (blockIdx.x * blockDim.x + threadIdx.x) % 64;
  if (y[slot] == 0) {
    y[slot] = 1;
    atomicAdd(&y[64], 1);
  }
}

//# each block stores its part in the one total
//= i == 0 ? 136 : 0
//? For a total use atomicAdd
//> *y = blockIdx.x + 1 => atomicAdd(y, blockIdx.x + 1)
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x == 0) *y = blockIdx.x + 1;
}

//# an unguarded column is updated | gpu.launch("k", { grid = { 4, 3 }, block = { 16, 16 } }, x, y, 60)
//= i < 2400 ? x[i] + 1 : 0
//? rows 60 long, and one thread's x is 6\d\. Test each axis
//> row < 40 => row < 40 && column < width
__global__ void k(const int *x, int *y, int width) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < 40) y[row * width + column] += x[row * width + column] + 1;
}

//# the row is multiplied by the height | gpu.launch("k", { grid = { 8, 2 }, block = { 16, 16 } }, x, y, 128, 32)
//= i / 128 + 1000 * (i % 128)
//? rows 32 long.*multiply the row by a row's length
//> row * height => row * width
__global__ void k(const int *x, int *y, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) y[row * height + column] = row + 1000 * column;
}

//# the axes are swapped | gpu.launch("k", { grid = { 2, 8 }, block = { 16, 16 } }, x, y, 32, 128)
//= i + 1
//? rows 32 long, and one thread's y is \d+.*multiply the row
//> column * width + row => row * width + column
__global__ void k(const int *x, int *y, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  y[column * width + row] += row * width + column + 1;
}

//# blockIdx is multiplied by the wrong size
//= x[i] + 1
//? Blocks of 256 threads start only 16 apart. Multiply blockIdx.x by blockDim.x
//> gridDim.x => blockDim.x
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * gridDim.x + threadIdx.x;
  y[i] += x[i] + 1;
}

//# blockIdx is never read
//= x[i] + 1
//? never reads blockIdx.x
//> = threadIdx.x => = blockIdx.x * blockDim.x + threadIdx.x
__global__ void k(const int *x, int *y, int n) {
  int i = threadIdx.x;
  y[i] += x[i] + 1;
}

//# a loop over the grid steps by one block
//= x[i] + 1
//? step by gridDim.x \* blockDim.x
//> += blockDim.x => += gridDim.x * blockDim.x
__global__ void k(const int *x, int *y, int n) {
  int start = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = start; i < n; i += blockDim.x) y[i] += x[i] + 1;
}

//# one buffer is both input and output | gpu.launch("k", { grid = 16, block = 256 }, y, y, n)
//= x[4095 - i] + i
//? passes y twice.*second buffer
//> }, y, y => }, x, y
__global__ void k(const int *from, int *to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = from[n - 1 - i];
  to[i] = value + i;
}

//# a total that the kernel itself clears
//= i == 0 ? 4096 : 0
//? Set y before the launch, and not in the kernel
//> if (blockIdx.x + threadIdx.x == 0) y[0] = 0; =>
__global__ void k(const int *x, int *y, int n) {
  if (blockIdx.x + threadIdx.x == 0) y[0] = 0;
  __syncthreads();
  atomicAdd(y, 1);
}

//# an atomic for one block
//= i == 0 ? 4096 : 0
//? without _block
//> _block =>
__global__ void k(const int *x, int *y, int n) {
  atomicAdd_block(y, 1);
}

//# the last block reads parts that no fence has sent
//= i < 16 ? i + 1 : i == 16 ? 136 : 0
//? __threadfence\(\) after line 4, and before the atomic
//> blockIdx.x + 1; => blockIdx.x + 1; __threadfence();
__device__ unsigned done;
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x > 0) return;
  y[blockIdx.x] = blockIdx.x + 1;
  if (atomicInc(&done, 15) < 15) return;
  for (int b = 0; b < 16; b++) y[16] += y[b];
}

//# a relaxed flag | gpu.launch("k", { grid = 2, block = 1 }, x, y, n)
//= i < 3 ? 1 : 0
//? with memory_order_release, and read it with memory_order_acquire
//> 1, cuda::memory_order_relaxed => 1, cuda::memory_order_release
//> load(cuda::memory_order_relaxed => load(cuda::memory_order_acquire
#include <cuda/atomic>
__global__ void k(const int *x, int *y, int n) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(y[0]);
  if (blockIdx.x == 0) {
    y[1] = 1;
    ready.store(1, cuda::memory_order_relaxed);
  } else {
    while (!ready.load(cuda::memory_order_relaxed)) {}
    y[2] = y[1];
  }
}

//# a lock with no fences
//= i == 1 ? 16 : 0
//? after taking it, and again before giving it back
//> y[1]++; => __threadfence(); y[1]++; __threadfence();
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x > 0) return;
  while (atomicCAS(&y[0], 0, 1)) {}
  y[1]++;
  atomicExch(&y[0], 0);
}

//# a lock with fences for one block
//= i == 1 ? 16 : 0
//? orders nothing for other blocks; use __threadfence\(\)
//> _block =>
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x > 0) return;
  while (atomicCAS(&y[0], 0, 1)) {}
  __threadfence_block();
  y[1]++;
  __threadfence_block();
  atomicExch(&y[0], 0);
}

//# a read-only load of what the kernel wrote
//= i % 256 == 0 ? 2 : 1
//? without __ldg
//> __ldg(&y[i + 1]) => y[i + 1]
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 1;
  __syncthreads();
  if (threadIdx.x == 0) y[i] += __ldg(&y[i + 1]);
}

//# a barrier inside a guard
//= i % 256 < 100 ? x[i - i % 256 + 99 - i % 256] + 1 : 1
//? out of the branch on line 4
//> __syncthreads(); => } __syncthreads(); if (t < 100) {
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  if (t < 100) {
    tile[t] = x[i];
    __syncthreads();
    y[i] = tile[99 - t];
  }
  y[i]++;
}

//# a barrier in a loop that some threads leave early
//= i % 256 < 44 ? 2 : 1
//? round the loop on line 3 equally often
//> r < 300 => r < 512
//> rounds++ => if (r < 300) rounds++
__global__ void k(const int *x, int *y, int n) {
  int rounds = 0;
  for (int r = threadIdx.x; r < 300; r += 256) {
    rounds++;
    __syncthreads();
  }
  y[blockIdx.x * 256 + threadIdx.x] = rounds;
}

//# a shuffle reads lanes that a guard has kept out
//= i % 32 == 0 ? -1 : 0
//? Let all 32 lanes make the call
//> __ballot_sync(~0u, lane < 20) => ~0u
//> if (lane < 20) { => { if (lane >= 20) best = -1000;
__global__ void k(const int *x, int *y, int n) {
  int lane = threadIdx.x % 32, best = -1 - lane;
  unsigned mask = __ballot_sync(~0u, lane < 20);
  if (lane < 20) {
    for (int step = 16; step > 0; step /= 2) best = max(best, __shfl_down_sync(mask, best, step));
  }
  if (lane == 0) y[blockIdx.x * 256 + threadIdx.x] = best;
}

//# lanes that count on running in step
//= x[i ^ 1]
//? put __syncwarp\(\) between the two
//> x[i]; => x[i]; __syncwarp();
__global__ void k(const int *x, int *y, int n) {
  __shared__ volatile int tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  tile[threadIdx.x] = x[i];
  y[i] = tile[threadIdx.x ^ 1];
}
