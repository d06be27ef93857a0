// Slow kernels and their innocent twins. tests/program/kernels.c describes the marks.

//# x and y the wrong way round | gpu.launch("k", { grid = { 2, 2 }, block = { 32, 32 } }, x, y, 64)
__global__ void k(const int *x, int *y, int n) {
  int row = blockIdx.x * 32 + threadIdx.x, column = blockIdx.y * 32 + threadIdx.y;
  y[row * n + column] = 2 * x[row * n + column]; //! uncoalesced 64 elements apart; swap x and y
}

//# x and y the right way round, in narrow blocks | gpu.launch("k", { grid = { 8, 8 }, block = { 8, 8 } }, x, y, 64)
__global__ void k(const int *x, int *y, int n) {
  int column = blockIdx.x * 8 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  y[row * n + column] = 2 * x[row * n + column];
}

//# a product with x and y swapped | gpu.launch("k", { grid = { 4, 4 }, block = { 16, 16 } }, x, y, 64)
__global__ void k(const int *a, int *c, int n) {
  int row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y, sum = 0;
  for (int j = 0; j < n; j++) sum += a[row * n + j] * a[j * n + column]; //! uncoalesced of a .*swap x and y
  c[row * n + column] = sum;
}

//# a plain product | gpu.launch("k", { grid = { 4, 4 }, block = { 16, 16 } }, x, y, 64)
__global__ void k(const int *a, int *c, int n) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y, sum = 0;
  for (int j = 0; j < n; j++) sum += a[row * n + j] * a[j * n + column];
  c[row * n + column] = sum;
}

//# a tiled product | gpu.launch("k", { grid = { 2, 2 }, block = { 32, 32 } }, x, y, 64)
__global__ void k(const int *a, int *c, int n) {
  __shared__ int left[32][32], right[32][32];
  int tx = threadIdx.x, ty = threadIdx.y, sum = 0;
  int column = blockIdx.x * 32 + tx, row = blockIdx.y * 32 + ty;
  for (int first = 0; first < n; first += 32) {
    left[ty][tx] = a[row * n + first + tx], right[ty][tx] = a[(first + ty) * n + column];
    __syncthreads();
    for (int j = 0; j < 32; j++) sum += left[ty][j] * right[j][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

//# a transpose, which no swap can mend | gpu.launch("k", { grid = { 2, 2 }, block = { 32, 32 } }, x, y, 64)
__global__ void k(const int *in, int *out, int n) {
  int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  out[column * n + row] = in[row * n + column]; //! uncoalesced writes 32 sectors of out.*move the gap to in
}

//# a chunk for each thread | gpu.launch("k", { grid = 1, block = 256 }, x, y, 16)
__global__ void k(const int *x, int *y, int each) {
  for (int j = 0; j < each; j++) y[threadIdx.x * each + j] = x[threadIdx.x * each + j]; //! uncoalesced 16 elements apart; each walks a run
}

//# a grid-stride loop | gpu.launch("k", { grid = 2, block = 256 }, x, y, n - 7)
__global__ void k(const int *x, int *y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = x[i];
}

//# one field of a struct | gpu.launch("k", { grid = 16, block = 256 }, gpu.input("all", "Particle", n), y, n)
struct Particle { float x, y, z, mass, vx, vy, vz, charge; };
__global__ void k(const Particle *all, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = all[i].mass; //! uncoalesced 4 bytes of a 32-byte struct
}

//# whole vectors side by side | gpu.launch("k", { grid = 4, block = 256 }, x, y, n)
__global__ void k(const int4 *x, int4 *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i];
}

//# a gather
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[(x[i] * 2654435761u >> 8) % n]; //! uncoalesced scattered; sort the indices
}

//# backwards, which touches the same sectors
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[n - 1 - i];
}

//# one strided read before a long sum
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = x[i * 8 % n];
  for (int r = 0; r < n / 4; r++) v = v * v + (v >> 3);
  y[i] = v;
}

//# a column of a tile whose width is a macro | gpu.launch("k", { grid = 4, block = { 32, 32 } }, x, y, n)
#define TILE 32
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[TILE][TILE];
  int i = (blockIdx.x * TILE + threadIdx.y) * TILE + threadIdx.x;
  tile[threadIdx.x][threadIdx.y] = x[i]; //! bank-conflicts writes tile in 32 passes.*declare tile\[32\]\[33\]
  __syncthreads();
  y[i] = tile[threadIdx.y][threadIdx.x];
}

//# a padded tile of half a warp's width | gpu.launch("k", { grid = 16, block = { 16, 16 } }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int tile[16][17];
  int i = (blockIdx.x * 16 + threadIdx.y) * 16 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = x[i];
  __syncthreads();
  y[i] = tile[threadIdx.x][threadIdx.y];
}

//# a stride of eight in shared memory
__global__ void k(const int *x, int *y, int n) {
  __shared__ int table[2048];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  table[8 * t] = x[i]; //! bank-conflicts 8 passes.*8 elements apart
  __syncthreads();
  y[i] = table[0];
}

//# four shared words in a row, which the compiler joins | gpu.launch("k", { grid = 4, block = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int s[1024];
  int t = threadIdx.x;
  for (int j = 0; j < 4; j++) s[j * 256 + t] = x[blockIdx.x * 1024 + j * 256 + t];
  __syncthreads();
  y[blockIdx.x * 256 + t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}

//# a tree sum whose workers are spread over every warp
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = x[blockIdx.x * blockDim.x + t];
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    if (t % (2 * gap) == 0) part[t] += part[t + gap]; //! divergence lanes 0 and 1
  }
  if (t == 0) y[blockIdx.x] = part[0];
}

//# one thread adds up for its block
__global__ void k(const int *x, int *y, int n) {
  int sum = 0;
  if (threadIdx.x == 0) { //! divergence one thread works alone.*Share that work
    for (int j = 0; j < n / 16; j++) sum += x[blockIdx.x * 256 + j];
    y[blockIdx.x] = sum;
  }
}

//# each block adds its own counts once | gpu.launch("k", { grid = 512, block = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[x[threadIdx.x] % 256], 1);
  __syncthreads();
  atomicAdd(&y[threadIdx.x], own[threadIdx.x]);
}

//# a loop whose length is in the data
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = i;
  for (int r = 0; r < x[i] * 8; r++) v = v * v + 1; //! divergence leave the loop
  y[i] = v;
}

//# a switch on the lane
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = x[i];
  switch (i % 4) { //! divergence 4 paths
    case 0: for (int r = 0; r < n / 32; r++) v = v * v + 1; break;
    case 1: for (int r = 0; r < n / 32; r++) v = (v ^ 3) * v; break;
    case 2: for (int r = 0; r < n / 32; r++) v = (v >> 1) * v + r; break;
    default: for (int r = 0; r < n / 32; r++) v = (v | 8) * (v + 2);
  }
  y[i] = v;
}

//# a guard at the end of a tiny grid | gpu.launch("k", { grid = 1, block = 64 }, x, y, 5)
__global__ void k(const int *x, int *y, int n) {
  int i = threadIdx.x;
  if (i >= n) return;
  unsigned v = x[i];
  for (int r = 0; r < 100 * n; r++) v = v * v + 1;
  y[i] = v;
}

//# a short branch beside long work
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = x[i];
  for (int r = 0; r < n / 16; r++) v = v * v + 1;
  if (i % 2) y[i] = v;
}

//# every thread adds to one real total | gpu.launch("k", { grid = 16, block = 256 }, x, gpu.output("z", "float", 1, { fill = 0 }), n)
__global__ void k(const int *x, float *total, int n) {
  atomicAdd(total, x[blockIdx.x * blockDim.x + threadIdx.x]); //! atomic-contention 4,096 atomics queue at one element of total
}

//# an atomic for each element of a large grid | gpu.launch("k", { grid = 65536, block = 256 }, x, gpu.output("z", "int", 2^24, { fill = 0 }), n)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&y[i], x[i % n]);
}

//# one atomic for each warp | gpu.launch("k", { grid = 1024, block = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  int v = x[(blockIdx.x * blockDim.x + threadIdx.x) % n];
  for (int half = 16; half > 0; half /= 2) v += __shfl_down_sync(~0u, v, half);
  if (threadIdx.x % 32 == 0) atomicAdd(y, v);
}

//# a counter, for which the compiler makes one atomic a warp | gpu.launch("k", { grid = 1024, block = 256 }, x, y, n)
__global__ void k(const int *x, int *y, int n) {
  atomicAdd(y, 1);
}

//# a stack in each thread
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, stack[32], top = 0;
  for (int r = 0; r < 32; r++) { stack[top] = r; top += x[(i + r) % n] % 2; } //! local-memory in stack at run time
  y[i] = top ? stack[top - 1] : 0;
}

//# a small array with constant indices, and the maths library's own
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float window[4];
  for (int r = 0; r < 4; r++) window[r] = sinf(x[(i + r) % n]);
  y[i] = 100 * (window[0] * window[3] + window[1] * window[2]);
}

//# one lane hands on its warp's sum
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = __reduce_add_sync(0xffffffff, x[i]);
  if (threadIdx.x % 32 == 0) y[i / 32] = sum;
}

//# one thread of each block adds up all of its elements
__global__ void k(const int *x, int *y, int n) {
  if (threadIdx.x == 0) { //! divergence one thread works.*Share that work
    int sum = 0;
    for (int r = 0; r < blockDim.x; r++) sum += x[blockIdx.x * blockDim.x + r] * (r + n);
    y[blockIdx.x] = sum;
  }
}
