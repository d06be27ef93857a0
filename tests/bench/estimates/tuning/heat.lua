return {
  title = "One step of a five-point stencil",
  size = knob{ 256, 1500, 4096 },
  knobs = { variant = knob{ "plain", "flat", "column_each", "tiled", "doubles" } },
  host = false,
  kernel = [=[
    template <class T> __device__ void step(const T *in, T *out, int n, int x, int y) {
      if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
      int i = y * n + x;
      out[i] = in[i] + T(0.1) * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
    }
    __global__ void plain(const float *in, float *out, int n) {
      step(in, out, n, blockIdx.x * 32 + threadIdx.x, blockIdx.y * 8 + threadIdx.y);
    }
    __global__ void doubles(const double *in, double *out, int n) {
      step(in, out, n, blockIdx.x * 32 + threadIdx.x, blockIdx.y * 8 + threadIdx.y);
    }
    __global__ void flat(const float *in, float *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      step(in, out, n, i % n, i / n);
    }
    __global__ void column_each(const float *in, float *out, int n) {
      for (int y = 0; y < n; y++) step(in, out, n, blockIdx.x * blockDim.x + threadIdx.x, y);
    }
    __global__ void tiled(const float *in, float *out, int n) {
      __shared__ float t[10][34];
      int u = threadIdx.x + 1, v = threadIdx.y + 1, x = blockIdx.x * 32 + u - 1, y = blockIdx.y * 8 + v - 1;
      bool inside = x < n && y < n;
      if (inside) t[v][u] = in[y * n + x];
      if (inside && u == 1 && x > 0) t[v][0] = in[y * n + x - 1];
      if (inside && u == 32 && x < n - 1) t[v][33] = in[y * n + x + 1];
      if (inside && v == 1 && y > 0) t[0][u] = in[(y - 1) * n + x];
      if (inside && v == 8 && y < n - 1) t[9][u] = in[(y + 1) * n + x];
      __syncthreads();
      if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
      out[y * n + x] = t[v][u] + 0.1f * (t[v][u - 1] + t[v][u + 1] + t[v - 1][u] + t[v + 1][u] - 4 * t[v][u]);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shapes = { flat = { grid = gpu.blocks(n * n, 256), block = 256 },
                     column_each = { grid = gpu.blocks(n, 64), block = 64 } }
    local real = p.variant == "doubles" and "double" or "float"
    gpu.launch(p.variant, shapes[p.variant] or { grid = gpu.blocks({ n, n }, { 32, 8 }), block = { 32, 8 } },
      gpu.input("in", real, n * n), gpu.output("out", real, n * n, timing), n)
  end,
}
