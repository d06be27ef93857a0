// Kernels with one hazard each, and sound twins. tests/program/kernels.c describes the marks.

//# the next round overwrites a tile that a slower warp still reads
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, sum = 0;
  for (int r = 0; r < 4; r++) {
    tile[t] = x[r * 256 + t]; //! race another __syncthreads\(\) after line 7
    __syncthreads();
    sum += tile[255 - t];
  }
  y[blockIdx.x * 256 + t] = sum;
}

//# the same with its second barrier
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int t = threadIdx.x, sum = 0;
  for (int r = 0; r < 4; r++) {
    tile[t] = x[r * 256 + t];
    __syncthreads();
    sum += tile[255 - t];
    __syncthreads();
  }
  y[blockIdx.x * 256 + t] = sum;
}

//# a tree sum with no barrier in its loop
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = x[blockIdx.x * 256 + t];
  __syncthreads();
  for (int half = 128; half > 0; half /= 2)
    if (t < half) part[t] += part[t + half]; //! race part\[\d+\].*between its rounds
  if (t == 0) y[blockIdx.x] = part[0];
}

//# a sound tree sum
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = x[blockIdx.x * 256 + t];
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) y[blockIdx.x] = part[0];
}

//# a scan that reads and writes in one step
__global__ void k(const int *x, int *y, int n) {
  __shared__ int sums[256];
  int t = threadIdx.x;
  sums[t] = x[t] + 1;
  for (int gap = 1; gap < 256; gap *= 2) {
    __syncthreads();
    if (t >= gap) sums[t] += sums[t - gap]; //! race read into a variable
  }
  y[blockIdx.x * 256 + t] = sums[t];
}

//# one thread sets a shared scalar, and the rest do not wait
__global__ void k(const int *x, int *y, int n) {
  __shared__ int scale;
  if (threadIdx.x == 0) scale = x[blockIdx.x] + 1; //! race writes scale on line 3.*between lines 3 and 4
  y[blockIdx.x * 256 + threadIdx.x] = scale;
}

//# a shared histogram with no atomic
__global__ void k(const int *x, int *y, int n) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  bins[x[blockIdx.x * 256 + threadIdx.x]]++; //! race bins\[\d+\].*atomicAdd
  __syncthreads();
  y[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x];
}

//# a sound shared histogram
__global__ void k(const int *x, int *y, int n) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[x[blockIdx.x * 256 + threadIdx.x] % 4], 1);
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd(&y[threadIdx.x], bins[threadIdx.x]);
}

//# a stencil in place
__global__ void k(const int *x, int *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < n) cells[i] = cells[i + 1] + x[i]; //! race cells\[.*(second|another) buffer
}

//# one buffer for both input and output | gpu.launch("k", { grid = 16, block = 256 }, y, y, n)
__global__ void k(int *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[n - 1 - i] + i; //! race passes y twice
}

//# one buffer for both, each thread on its own element | gpu.launch("k", { grid = 16, block = 256 }, y, y, n)
__global__ void k(int *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + i;
}

//# the index leaves out the block
__global__ void k(const int *x, int *y, int n) {
  y[threadIdx.x] = blockIdx.x + 1; //! race of block 0.*of block 1.*leaves out blockIdx
}

//# __syncthreads as if it held the whole grid
__global__ void k(int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = -1 - i; //! race Blocks cannot wait
  __syncthreads();
  y[i] = x[(i + 256) % n];
}

//# a maximum with no atomic
__global__ void k(const int *x, int *best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  *best = max(*best, x[i]); //! race atomicMax
}

//# a race within a device function, in a block with rows | gpu.launch("k", { grid = 1, block = { 16, 16 } }, x, y, n)
__device__ void put(int (*tile)[16], int value) {
  tile[threadIdx.y][threadIdx.x] = value; //! race [Tt]hread \(\d+, \d+\).*tile\[\d+\]\[\d+\]
}
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[16][16];
  put(tile, x[threadIdx.y * 16 + threadIdx.x]);
  y[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

//# the last block to finish adds up, behind a fence and an atomic
__device__ unsigned finished;
__global__ void k(const int *x, int *y, int n) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    y[1 + blockIdx.x] = x[blockIdx.x];
    __threadfence();
    last = atomicAdd(&finished, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) atomicAdd(y, y[1 + threadIdx.x]);
}

//# a lock round a plain update | gpu.launch("k", { grid = 4, block = 32 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x > 0) return;
  while (atomicCAS(&y[0], 0, 1) != 0) {}
  __threadfence();
  y[1] += x[blockIdx.x];
  __threadfence();
  atomicExch(&y[0], 0);
}

//# the last warp counts on running in step
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[64];
  int t = threadIdx.x;
  if (t < 64) part[t] = x[blockIdx.x * 64 + t];
  __syncthreads();
  volatile int *v = part;
  if (t < 32) { v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8]; } //! warp-in-step __syncwarp
  if (t == 0) y[blockIdx.x] = v[0];
}

//# a warp that says when it waits
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  part[t] = x[i];
  __syncwarp();
  y[i] = part[t ^ 1] + __shfl_xor_sync(~0u, x[i], 2);
}

//# a sum that starts from nothing
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum;
  for (int r = 0; r < 4; r++) sum += x[(i + r) % n]; //! uninitialised where it is declared
  y[i] = sum;
}

//# a local array that is only partly set
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, kept[8];
  for (int r = 0; r < 7; r++) kept[r] = r;
  y[i] = kept[x[i] % 8]; //! uninitialised kept\[7\] //! local-memory kept
}

//# a ragged block leaves the end of its tile unset | gpu.launch("k", { grid = 16, block = 256 }, x, y, n - 10)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  if (i < n) part[t] = x[i];
  __syncthreads();
  y[i] = part[255 - t]; //! uninitialised of block 15.*Line 4 writes only a part of part
}

//# the unset end of a tile is copied, and never used | gpu.launch("k", { grid = 16, block = 256 }, x, y, n - 10)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  if (i < n) part[t] = x[i];
  __syncthreads();
  int own = part[t];
  if (i < n) y[i] = own;
}

//# adding to an output that nothing cleared | gpu.launch("k", { grid = 16, block = 256 }, x, gpu.output("z", "int", n), n)
__global__ void k(const int *x, int *totals, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  totals[i] += x[i]; //! uninitialised totals\[0\].*fill = 0
}

//# a struct with padding is copied whole
struct Padded { char tag; int value; };
__global__ void k(const int *x, int *y, int n) {
  __shared__ Padded all[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  Padded own;
  own.tag = 1, own.value = x[i];
  all[threadIdx.x] = own;
  __syncthreads();
  Padded other = all[255 - threadIdx.x];
  y[i] = other.value + other.tag;
}

//# no guard | gpu.launch("k", { grid = 17, block = 250 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = i; //! out-of-bounds y\[4,096\].*154 elements past the end of y.*if \(i < n\)
}

//# a guard that lets one too many through | gpu.launch("k", { grid = 17, block = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) y[i] = i; //! out-of-bounds use <\.
}

//# a stencil with no low edge
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i - 1] + x[i]; //! out-of-bounds x\[-1\].*before the start of x
}

//# a local array is overrun
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, window[4];
  for (int r = 0; r <= 4; r++) window[r] = x[(i + r) % n]; //! out-of-bounds window\[4\]
  y[i] = window[0] + window[3];
}

//# one shared array runs into the next
__global__ void k(const int *x, int *y, int n) {
  __shared__ int first[256], second[256];
  int t = threadIdx.x;
  first[t] = second[t] = x[t];
  __syncthreads();
  y[blockIdx.x * 256 + t] = first[t + 1] + second[t]; //! out-of-bounds first\[256\]
}

//# dynamic shared memory sized in elements | gpu.launch("k", { grid = 16, block = 256, shared = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x[threadIdx.x]; //! out-of-bounds tile\[64\].*1,024 bytes
}

//# a constant array is overrun
__constant__ int weights[4] = {1, 2, 3, 4};
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = weights[i % 5]; //! out-of-bounds weights\[4\]
}

//# a barrier in a loop that some threads leave early
__global__ void k(const int *x, int *y, int n) {
  int sum = 0;
  for (int r = threadIdx.x; r < 300; r += 256) {
    sum += x[r];
    __syncthreads(); //! divergent-barrier round the loop on line 3 equally often
  }
  __syncthreads();
  y[blockIdx.x * 256 + threadIdx.x] = sum;
}

//# threads that return before a barrier | gpu.launch("k", { grid = 16, block = 256 }, x, y, n - 100)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  tile[threadIdx.x] = x[i];
  __syncthreads();
  y[i] = tile[0];
}

//# a barrier in a branch that whole blocks agree on
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
  if (blockIdx.x % 2) {
    tile[threadIdx.x] = x[i];
    __syncthreads();
    y[i] = tile[255 - threadIdx.x];
  }
}

//# a shuffle whose mask names lanes that wait at the block's barrier
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * 256 + threadIdx.x, v = x[i];
  if (threadIdx.x % 32 < 16) v += __shfl_down_sync(~0u, v, 1); //! divergent-barrier 0xffffffff.*for ever
  __syncthreads();
  y[i] = v;
}

//# a static kernel in a namespace with no name
namespace {
static __global__ void k(const int *x, int *y, int n) {
  y[0] += x[threadIdx.x]; //! race y\[0\]
}
}

//# a total that the kernel itself clears
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) y[0] = 0; //! race Set y before the launch
  __syncthreads();
  atomicAdd(y, x[i]);
}

//# a shared total, cleared with no barrier
__global__ void k(const int *x, int *y, int n) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0; //! race between lines 3 and 4
  atomicAdd(&total, x[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = total;
}

//# a maximum by a test and then a store
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 > y[0])
    y[0] = i + 1; //! race atomicMax
}

//# bodies that move while others read them
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, pull = 0;
  for (int j = 0; j < 64; j++) pull += y[j] + x[j]; //! race split the kernel in two
  y[i] = pull + 1;
}

//# an allocation with no sizeof | gpu.launch('k', { grid = 1, block = 256 }, gpu.output('z', 'int', 64))
__global__ void k(int *z) {
  z[threadIdx.x] = 1; //! out-of-bounds 256 bytes, for as many elements
}
