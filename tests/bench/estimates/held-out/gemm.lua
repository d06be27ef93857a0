return {
  title = "Rungs toward a fast matrix product",
  size = knob{ 256, 1024, 2048 },
  knobs = { variant = knob{ "flat", "by_transpose", "tiles_of_32", "strips", "eight_by_eight", "doubles" } },
  host = false,
  kernel = [=[
    #define ARGS const float *a, const float *b, float *c, int n
    __global__ void flat(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / n, column = i % n;
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      c[i] = sum;
    }
    __global__ void by_transpose(ARGS) {
      int row = blockIdx.y * 32 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[column * n + k];
      c[row * n + column] = sum;
    }
    template <class Sum> __device__ void by_tiles(ARGS) {
      __shared__ float s[32][32], t[32][32];
      int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
      Sum sum = 0;
      for (int first = 0; first < n; first += 32) {
        s[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        t[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += (Sum)s[y][k] * t[k][x];
        __syncthreads();
      }
      c[row * n + column] = sum;
    }
    __global__ void tiles_of_32(ARGS) { by_tiles<float>(a, b, c, n); }
    __global__ void doubles(ARGS) { by_tiles<double>(a, b, c, n); }
    __global__ void strips(ARGS) {
      __shared__ float s[64 * 8], t[8 * 64];
      int i = threadIdx.x, x = i % 64, y = i / 64;
      a += blockIdx.y * 64 * n, b += blockIdx.x * 64, c += blockIdx.y * 64 * n + blockIdx.x * 64;
      float sum[8] = {};
      for (int first = 0; first < n; first += 8) {
        s[i] = a[i / 8 * n + first + i % 8];
        t[i] = b[(first + y) * n + x];
        __syncthreads();
        for (int k = 0; k < 8; k++)
          for (int r = 0; r < 8; r++) sum[r] += s[(y * 8 + r) * 8 + k] * t[k * 64 + x];
        __syncthreads();
      }
      for (int r = 0; r < 8; r++) c[(y * 8 + r) * n + x] = sum[r];
    }
    __global__ void eight_by_eight(ARGS) {
      __shared__ float s[8][128], t[8][128];
      int i = threadIdx.x, x = i % 16, y = i / 16;
      a += blockIdx.y * 128 * n, b += blockIdx.x * 128, c += blockIdx.y * 128 * n + blockIdx.x * 128;
      float sum[8][8] = {};
      for (int first = 0; first < n; first += 8) {
        float4 v = *(const float4 *)&a[i / 2 * n + first + i % 2 * 4];
        s[i % 2 * 4][i / 2] = v.x, s[i % 2 * 4 + 1][i / 2] = v.y;
        s[i % 2 * 4 + 2][i / 2] = v.z, s[i % 2 * 4 + 3][i / 2] = v.w;
        *(float4 *)&t[i / 32][i % 32 * 4] = *(const float4 *)&b[(first + i / 32) * n + i % 32 * 4];
        __syncthreads();
        for (int k = 0; k < 8; k++)
          for (int r = 0; r < 8; r++)
            for (int q = 0; q < 8; q++) sum[r][q] += s[k][y * 8 + r] * t[k][x * 8 + q];
        __syncthreads();
      }
      for (int r = 0; r < 8; r++)
        for (int q = 0; q < 8; q += 4)
          *(float4 *)&c[(y * 8 + r) * n + x * 8 + q] =
            make_float4(sum[r][q], sum[r][q + 1], sum[r][q + 2], sum[r][q + 3]);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shapes = { flat = { grid = n * n // 256, block = 256 }, strips = { grid = { n // 64, n // 64 }, block = 512 },
                     eight_by_eight = { grid = { n // 128, n // 128 }, block = 256 } }
    gpu.launch(p.variant, shapes[p.variant] or { grid = { n // 32, n // 32 }, block = { 32, 32 } },
      gpu.input("a", "float", n * n), gpu.input("b", "float", n * n), gpu.output("c", "float", n * n, timing), n)
  end,
}
