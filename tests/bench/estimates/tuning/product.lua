return {
  title = "A matrix product",
  size = knob{ 128, 512, 2048 },
  knobs = { variant = knob{ "naive", "swapped", "tiled", "four_by_four" } },
  host = false,
  kernel = [=[
    #define ARGS const float *a, const float *b, float *c, int n
    __device__ void dot(ARGS, int row, int column) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
    __global__ void naive(ARGS) { dot(a, b, c, n, blockIdx.y * 16 + threadIdx.y, blockIdx.x * 16 + threadIdx.x); }
    __global__ void swapped(ARGS) { dot(a, b, c, n, blockIdx.x * 16 + threadIdx.x, blockIdx.y * 16 + threadIdx.y); }
    __global__ void tiled(ARGS) {
      __shared__ float s[16][16], t[16][16];
      int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
      float sum = 0;
      for (int first = 0; first < n; first += 16) {
        s[y][x] = a[row * n + first + x];
        t[y][x] = b[(first + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += s[y][k] * t[k][x];
        __syncthreads();
      }
      c[row * n + column] = sum;
    }
    __global__ void four_by_four(ARGS) {
      __shared__ float s[64][16], t[16][64];
      int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
      float sum[4][4] = {};
      for (int first = 0; first < n; first += 16) {
        for (int j = 0; j < 4; j++) {
          s[y + 16 * j][x] = a[(top + y + 16 * j) * n + first + x];
          t[y][x + 16 * j] = b[(first + y) * n + left + x + 16 * j];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
          for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) sum[i][j] += s[4 * y + i][k] * t[k][4 * x + j];
        __syncthreads();
      }
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + 4 * y + i) * n + left + 4 * x + j] = sum[i][j];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local side = n // (p.variant == "four_by_four" and 64 or 16)
    gpu.launch(p.variant, { grid = { side, side }, block = { 16, 16 } }, gpu.input("a", "float", n * n),
      gpu.input("b", "float", n * n), gpu.output("c", "float", n * n, timing), n)
  end,
}
