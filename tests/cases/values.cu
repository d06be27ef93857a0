// Mistakes with indices, unwritten values and sums, their cures, and their sound twins.
// tests/program/values.c describes the marks.

//# an output that nothing cleared
//> gpu.launch("k", { grid = 4, block = 256 }, x, gpu.output("y", "int", n, { want = "x[i]" }))
__global__ void k(const int *x, int *y) {
  int i = blockIdx.x * 256 + threadIdx.x;
  y[i] += x[i]; //! wrong uninitialised y\[0\].*reaches the host.*declare y with fill = 0
}
//= { want => { fill = 0, want

//# unset padding goes through three launches, and is left behind
//> local a, b = gpu.scratch("a", "int", n), gpu.scratch("b", "int", n)
//> gpu.launch("head", { grid = 1, block = 1000 }, x, a)
//> gpu.launch("step", { grid = 1, block = n }, a, b)
//> gpu.launch("step", { grid = 1, block = n }, b, a)
//> gpu.launch("head", { grid = 1, block = 1000 }, a, out(1000, "i ? 4 * i : 1"))
__global__ void head(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void step(const int *from, int *to) {
  int i = threadIdx.x;
  to[i] = from[i] + (i ? from[i - 1] : 0); //! ok uninitialised from\[1,000\].*Nothing that comes of it
}

//# the same padding leaks in, since the steps look the other way
//> local a, b = gpu.scratch("a", "int", n), gpu.scratch("b", "int", n)
//> gpu.launch("head", { grid = 1, block = 1000 }, x, a)
//> gpu.launch("step", { grid = 1, block = n }, a, b)
//> gpu.launch("head", { grid = 1, block = 1000 }, b, out(1000, "i < 999 ? 2 * i + 3 : 1000"))
__global__ void head(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void step(const int *from, int *to) {
  int i = threadIdx.x;
  to[i] = from[i] + (i < 1023 ? from[i + 1] : 0); //! wrong uninitialised reaches the host
}
//= "a", "int", n => "a", "int", n, { fill = 0 }

//# an unset value is stored, and a later launch branches on it
//> local a, b = gpu.scratch("a", "int", n), gpu.scratch("b", "int", n)
//> gpu.launch("twice", { grid = 1, block = n }, a, b)
//> gpu.launch("pick", { grid = 1, block = n }, b, out(n, "0"))
__global__ void twice(const int *a, int *b) {
  b[threadIdx.x] = 2 * a[threadIdx.x]; //! wrong uninitialised a later launch uses .* line 9
}
__global__ void pick(const int *b, int *y) {
  y[threadIdx.x] = 0;
  if (b[threadIdx.x] == 1) y[threadIdx.x] = 1;
}

//# an unset value goes through a buffer that was all written, within one launch
//> local a, b = gpu.scratch("a", "int", n), gpu.scratch("b", "int", n, { fill = 0 })
//> gpu.launch("k", { grid = 1, block = n }, a, b, out(n, "0"))
__global__ void k(const int *a, int *b, int *y) {
  b[threadIdx.x] = a[threadIdx.x] / 2; //! wrong uninitialised a\[0\].*reaches the host
  __syncthreads();
  y[threadIdx.x] = b[1023 - threadIdx.x];
}

//# the same, but it is stored over first
//> local a, b = gpu.scratch("a", "int", n), gpu.scratch("b", "int", n, { fill = 0 })
//> gpu.launch("k", { grid = 1, block = n }, a, b, out(n, "7"))
__global__ void k(const int *a, int *b, int *y) {
  b[threadIdx.x] = a[threadIdx.x] / 2; //! ok uninitialised Nothing that comes of it
  b[threadIdx.x] = 7;
  __syncthreads();
  y[threadIdx.x] = b[1023 - threadIdx.x];
}

//# a warm-up adds to a total that is only then cleared
//> local y = out(1, "1024")
//> gpu.launch("count", { grid = 4, block = 256 }, y)
//> gpu.launch("clear", { grid = 1, block = 1 }, y)
//> gpu.launch("count", { grid = 4, block = 256 }, y)
__global__ void clear(int *y) { *y = 0; }
__global__ void count(int *y) {
  atomicAdd(y, 1); //! ok uninitialised Nothing that comes of it
}

//# the total is never cleared
//> gpu.launch("count", { grid = 4, block = 256 }, out(1, "1024"))
__global__ void count(int *y) {
  atomicAdd(y, 1); //! wrong uninitialised updates y\[0\].*reaches the host
}

//# unset values are clamped by branches, and thrown away
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(100, "i < 50 ? i + 1 : 50"))
__global__ void k(const int *x, int *y) {
  __shared__ int tile[128];
  int t = threadIdx.x;
  if (t < 100) tile[t] = x[t];
  int v = tile[t];
  if (v < 0) v = 0;
  v = v > 50 ? 50 : v;
  if (t < 100) y[t] = v;
}

//# the same values are kept
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(128, "i < 100"))
__global__ void k(const int *x, int *y) {
  __shared__ int tile[128];
  int t = threadIdx.x, positive = 0;
  if (t < 100) tile[t] = x[t];
  if (tile[t] > 0) positive = 1; //! wrong uninitialised tile\[100\].*give the rest a value
  y[t] = positive;
}
//= if (t < 100) tile[t] = x[t]; => tile[t] = t < 100 ? x[t] : 0;

//# a read at a clamped unset index is thrown away
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(100, "i + 2"), n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int ids[128];
  int t = threadIdx.x;
  if (t < 100) ids[t] = x[t];
  int v = x[min(max(ids[t], 0), n - 1)];
  if (t < 100) y[t] = v;
}

//# the index is clamped on one side only
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(100, "i + 2"), n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int ids[128];
  int t = threadIdx.x;
  if (t < 100) ids[t] = x[t];
  int v = x[min(ids[t], n - 1)]; //! wrong uninitialised ids\[100\]
  if (t < 100) y[t] = v;
}

//# the clamped read is kept
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(128, "i < 100 ? i + 2 : 1"), n)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int ids[128];
  int t = threadIdx.x;
  if (t < 100) ids[t] = x[t];
  y[t] = x[ids[t] & 1023]; //! wrong uninitialised ids\[100\].*reaches the host
}

//# an unset member goes through a call by value
//> gpu.launch("k", { grid = 1, block = 32 }, out(32, "i", "float"))
__device__ __noinline__ float add(float4 p) { return p.x + p.w; }
__global__ void k(float *y) {
  __shared__ float4 all[32];
  all[threadIdx.x].x = threadIdx.x;
  y[threadIdx.x] = add(all[threadIdx.x]); //! wrong uninitialised all\[0\]
}

//# a tile with no halo
//> gpu.launch("k", { grid = 1, block = { 16, 16 } }, x, out(256, "i % 16 < 15 ? 1 : 0"))
__global__ void k(const int *in, int *out) {
  __shared__ int tile[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 16 + x];
  __syncthreads();
  int next = tile[y][x + 1]; //! wrong out-of-bounds tile\[\d+\]\[16\].*its row, which has 16.*by itself
  out[y * 16 + x] = next - tile[y][x];
}
//= next = tile[y][x + 1]; => next = x + 1 < 16 ? tile[y][x + 1] : tile[y][x];

//# a read from the next row is thrown away
//> gpu.launch("k", { grid = 1, block = { 16, 15 } }, x, out(240, "i % 16 < 15 ? 1 : 0"))
__global__ void k(const int *in, int *out) {
  __shared__ int tile[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 16 + x];
  __syncthreads();
  int step = tile[y][x + 1] - tile[y][x];
  out[y * 16 + x] = x < 15 ? step : 0;
}

//# a tile is filled as one long row, and walked by a pointer
//> gpu.launch("k", { grid = 1, block = 256 }, x, out(256, "i < 224 ? 2 * i + 34 : 0"))
__global__ void k(const int *in, int *out) {
  __shared__ int tile[16][16];
  int t = threadIdx.x;
  (&tile[0][0])[t] = in[t];
  __syncthreads();
  const int *row = tile[t / 16];
  out[t] = t < 224 ? tile[0][t] + row[t % 16 + 32] : 0;
}

//# a middle subscript goes too far
//> gpu.launch("k", { grid = 1, block = 6 }, out(6, "2 * i"))
__global__ void k(int *y) {
  __shared__ int cube[4][5][6];
  int t = threadIdx.x, plane = blockIdx.x + 2;
  for (int row = 0; row <= 5; row++)
    cube[plane][row][t] = t; //! wrong out-of-bounds cube\[2\]\[5\]\[0\].*use <\.
  y[t] = cube[plane][0][t] + cube[plane][4][t];
}
//= row <= 5 => row < 5

//# a race names all three subscripts
//> gpu.launch("k", { grid = 1, block = 64 }, out(1, "63"))
__global__ void k(int *y) {
  __shared__ int cube[4][5][6];
  cube[1][2][3] = threadIdx.x; //! wrong race cube\[1\]\[2\]\[3\]
  __syncthreads();
  if (threadIdx.x == 0) *y = cube[1][2][3];
}

//# a local array's rows are shorter than the block
//> gpu.launch("k", { grid = 1, block = { 12, 4 } }, x, out(48, "1"))
__global__ void k(const int *x, int *y) {
  int own[4][10] = {};
  own[threadIdx.y][threadIdx.x] = 1; //! wrong out-of-bounds own\[0\]\[10\]
  y[threadIdx.y * 12 + threadIdx.x] = own[threadIdx.y][0] + 1;
}

//# an image with no guard
//> gpu.launch("k", { grid = { 3, 2 }, block = { 16, 16 } }, out(35 * 20, "i"), 35, 20)
__global__ void k(int *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  image[y * width + x] = y * width + x; //! wrong out-of-bounds 20 rows of width \(35\), and x reaches 47 and y reaches 31. Test each axis
}
//=   image[y =>   if (x < width && y < height) image[y

//# only the row is guarded
//> gpu.launch("k", { grid = { 3, 2 }, block = { 16, 16 } }, out(35 * 20, "i % 35"), 35, 20)
__global__ void k(int *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= height) return;
  image[y * width + x] = x; //! wrong out-of-bounds x reaches 47\. Test each axis
}
//= y >= height => y >= height || x >= width

//# the axes are swapped
//> gpu.launch("k", { grid = { 3, 2 }, block = { 16, 16 } }, out(35 * 20, "i % 35"), 35, 20)
__global__ void k(int *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  image[x * width + y] = x; //! wrong out-of-bounds axes are swapped: either exchange the two
}
//= image[x * width + y] => image[y * width + x]

//# the row is multiplied by the height
//> gpu.launch("k", { grid = { 2, 3 }, block = { 16, 16 } }, out(20 * 35, "i % 20"), 20, 35)
__global__ void k(int *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  image[y * height + x] = x; //! wrong out-of-bounds multiply by 20\.
}
//= y * height => y * 20

//# the grid's axes are swapped, and a guard would hide it
//> gpu.launch("k", { grid = { 1, 4 }, block = { 16, 16 } }, out(64 * 16, "i % 64"), 64)
__global__ void k(int *image, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  image[y * width + x] = x; //! wrong out-of-bounds axes are swapped(?!.*([Gg]uard|Test))
}

//# a stride that nothing explains gets no advice
//> gpu.launch("k", { grid = 4, block = 256 }, x, out(n, "x[i]"))
__global__ void k(const int *x, int *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[3 * i]; //! wrong out-of-bounds which has 1,024 elements\.$
}

//# a product overflows on its way to a small index
//> gpu.launch("k", { grid = 4, block = 256 }, x, out(n, "x[i]"), 1 << 22)
__global__ void k(const int *x, int *y, int scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int at = i * scale / scale;
  y[i] = x[at]; //! wrong out-of-bounds should be 512, and overflowed.*size_t
}
//= int at = i => size_t at = (size_t)i

//# an unsigned index goes below zero
//> gpu.launch("k", { grid = 1, block = 256 }, x, out(256, "i"))
__global__ void k(const int *x, int *y) {
  unsigned t = threadIdx.x;
  y[t] = t - 1 >= 0 ? x[t - 1] : 0; //! failed out-of-bounds came to -1, and wrapped.*Test before subtracting
}
//= t - 1 >= 0 => t >= 1

//# a stencil with no low edge
//> gpu.launch("k", { grid = 4, block = 256 }, x, out(n, "i"))
__global__ void k(const int *x, int *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i - 1]; //! wrong out-of-bounds x\[-1\].*not negative
}
//= = x[i - 1]; => = i - 1 >= 0 ? x[i - 1] : 0;

//# a stencil with no high edge
//> gpu.launch("k", { grid = 4, block = 256 }, x, out(n, "i < 1023 ? i + 2 : 0"), n)
__global__ void k(const int *x, int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i + 1]; //! wrong out-of-bounds test its index, and not theirs
}
//= = x[i + 1]; => = i + 1 < n ? x[i + 1] : 0;

//# no guard
//> gpu.launch("k", { grid = 5, block = 250 }, out(n, "i"), n)
__global__ void k(int *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = i; //! wrong out-of-bounds Guard the store with if \(i < n\)
}
//=   y[i] = i; =>   if (i < n) y[i] = i;

//# too little shared memory
//> gpu.launch("k", { grid = 1, block = 256, shared = 256 }, x, out(256, "256 - i"))
__global__ void k(const int *x, int *y) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x[threadIdx.x]; //! wrong out-of-bounds which is 1,024 bytes
  __syncthreads();
  y[threadIdx.x] = tile[255 - threadIdx.x];
}
//= shared = 256 => shared = 1024

//# a tree sum of 96
//> gpu.launch("k", { grid = 1, block = 96 }, x, out(1, "96 * 97 / 2"))
__global__ void k(const int *x, int *y) {
  __shared__ int part[96];
  int t = threadIdx.x;
  part[t] = x[t]; //! wrong unused-result Of the 96 .* 32 never reach.*part\[2\].*round up
  for (int count = blockDim.x, half; count > 1; count = half) {
    half = count / 2;
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) *y = part[0];
}
//= half = count / 2 => half = (count + 1) / 2
//= t < half) => t + half < count)

//# a maximum of 100, by a test, is right by luck
//> gpu.launch("k", { grid = 1, block = 100 }, x, out(1, "-1"))
__global__ void k(const int *x, int *y) {
  __shared__ int best[128];
  int t = threadIdx.x;
  best[t] = -x[t]; //! ok unused-result 36 never reach.*power of two
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half && best[t + half] > best[t]) best[t] = best[t + half];
  }
  __syncthreads();
  if (t == 0) *y = best[0];
}
//= block = 100 => block = 128

//# the tree stops a step early
//> gpu.launch("k", { grid = 1, block = 64 }, x, out(1, "64 * 65 / 2"))
__global__ void k(const int *x, int *y) {
  __shared__ int part[64];
  int t = threadIdx.x;
  part[t] = x[t]; //! wrong unused-result 32 never reach.*thread 1\.$
  for (int half = 32; half > 1; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) *y = part[0];
}

//# only half of the warps' sums are added
//> gpu.launch("k", { grid = 1, block = 512 }, x, out(1, "512 * 513 / 2"))
__global__ void k(const int *x, int *y) {
  __shared__ int sums[32];
  int t = threadIdx.x, v = x[t];
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (t % 32 == 0) sums[t / 32] = v; //! wrong unused-result Of the 16 .* 8 never reach.*sums\[8\]
  __syncthreads();
  if (t >= 32) return;
  v = t < 8 ? sums[t] : 0;
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (t == 0) *y = v;
}
//= t < 8 => t < blockDim.x / 32

//# each row of a block sums 24
//> gpu.launch("k", { grid = 1, block = { 24, 4 } }, x, out(4, "300 + 576 * i"))
__global__ void k(const int *x, int *y) {
  __shared__ int part[4][24];
  int t = threadIdx.x, row = threadIdx.y;
  part[row][t] = x[row * 24 + t]; //! wrong unused-result Of the 24 .* 8 never reach
  for (int half = 12; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[row][t] += part[row][t + half];
  }
  if (t == 0) y[row] = part[row][0];
}

//# a sum kept in a register, with a guard that skips its padding
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(1, "5050"), 100)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[128];
  int t = threadIdx.x, sum = x[min(t, n - 1)];
  part[t] = sum;
  for (int half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (t < half && t + half < n) part[t] = sum += part[t + half];
  }
  if (t == 0) *y = sum;
}

//# one thread adds the elements that there are, and not the zeros after them
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(1, "5050"), 100)
__global__ void k(const int *x, int *y, int n) {
  __shared__ int part[128];
  int t = threadIdx.x, sum = 0;
  part[t] = t < n ? x[t] : 0;
  __syncthreads();
  for (int i = 0; t == 0 && i < n; i++) sum += part[i];
  if (t == 0) *y = sum;
}

//# one thread searches, and stops at what it wanted
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(1, "40"))
__global__ void k(const int *x, int *y) {
  __shared__ int keys[128];
  keys[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x) return;
  int at = 0;
  while (keys[at] <= 40) at++;
  *y = at;
}

//# an exclusive scan wants nothing of its last element, or of its tail
//> gpu.launch("k", { grid = 1, block = 128 }, x, out(100, "i * (i + 1) / 2"))
__global__ void k(const int *x, int *y) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = x[t];
  for (int d = 1; d < 128; d *= 2) {
    __syncthreads();
    int more = t >= d ? sums[t - d] : 0;
    __syncthreads();
    sums[t] += more;
  }
  __syncthreads();
  if (t < 100) y[t] = t ? sums[t - 1] : 0;
}

//# a stencil never reads the corners of its halo
//> gpu.launch("k", { grid = 1, block = { 10, 10 } }, x, out(64, "0"))
__global__ void k(const int *in, int *out) {
  __shared__ int tile[10][10];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 10 + x];
  __syncthreads();
  if (x % 9 && y % 9)
    out[(y - 1) * 8 + x - 1] = tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x] - 4 * tile[y][x];
}

//# a block has rows to spare
//> gpu.launch("k", { grid = 1, block = { 32, 4 } }, x, out(3, "528 + 1024 * i"))
__global__ void k(const int *x, int *y) {
  __shared__ int part[4][32];
  int t = threadIdx.x, row = threadIdx.y;
  part[row][t] = x[row * 32 + t];
  for (int half = 16; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[row][t] += part[row][t + half];
  }
  if (t == 0 && row < 3) y[row] = part[row][0];
}

//# small terms are added to a large float
//> gpu.launch("k", { grid = 1, block = 1024 }, out(1, "33554432 + 102400", "double"))
__global__ void k(double *y) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 33554432;
  __syncthreads();
  for (int r = 0; r < 100; r++)
    atomicAdd(&sum, 1); //! wrong rounding stopped growing at 33,554,432, where it should be 33,656,832.*in a double
  __syncthreads();
  if (threadIdx.x == 0) *y = sum;
}
//= float sum => double sum

//# a float sum drifts
//> local y = gpu.output("y", "float", 1, { fill = 0, want = "0.1f * 1048576" })
//> gpu.launch("k", { grid = 1024, block = 1024 }, y)
__global__ void k(float *y) {
  atomicAdd(y, 0.1f); //! wrong rounding comes to 105,\d+, where it should be 104,858.*in a double
}
//= "float" => "double"
//= float *y => double *y

//# a float sum's last digits vary, within its tolerance
//> gpu.launch("k", { grid = 4, block = 256 }, x, gpu.output("y", "float", 1, { fill = 0, want = "52480" }))
__global__ void k(const int *x, float *y) { atomicAdd(y, 0.1f * x[blockIdx.x * 256 + threadIdx.x]); }

//# the same sum is compared exactly
//> local y = gpu.output("y", "float", 1, { fill = 0, want = "7.5091757f", tolerance = { rel = 0, abs = 0 } })
//> gpu.launch("k", { grid = 4, block = 256 }, x, y)
__global__ void k(const int *x, float *y) {
  atomicAdd(y, 1.0f / x[blockIdx.x * 256 + threadIdx.x]); //! wrong rounding depend on that order.*tolerance
}
//= rel = 0 => rel = 1e-4

//# unset padding in a scan too large to search whole
//> local big = 1 << 20
//> local a, b = gpu.scratch("a", "int", big), gpu.scratch("b", "int", big)
//> gpu.launch("count", { grid = big // 256, block = 256 }, a, big - 100)
//> for _ = 1, 3 do gpu.launch("step", { grid = big // 256, block = 256 }, a, b); a, b = b, a end
//> gpu.launch("head", { grid = 1, block = 1 }, a, out(1, "8"), big - 101)
__global__ void count(int *a, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) a[i] = 1;
}
__global__ void head(const int *from, int *to, int at) { *to = from[at]; }
__global__ void step(const int *from, int *to) {
  int i = blockIdx.x * 256 + threadIdx.x, sum = 0;
  for (int r = 0; r < 32; r++) sum += r == 7 || (r == 9 && i) ? from[i - (r == 9)] : 0; //! ok uninitialised Nothing that comes of it
  to[i] = sum;
}
