return {
  title = "A transpose",
  size = knob{ 512, 2048, 4096 },
  knobs = { variant = knob{ "copy", "read_rows", "write_rows", "tiled", "padded" } },
  host = false,
  kernel = [=[
    #define ARGS const float *in, float *out, int n
    #define EACH int x = blockIdx.x * 32 + threadIdx.x; \
      for (int j = 0, y = blockIdx.y * 32 + threadIdx.y; j < 4; j++, y += 8)
    __global__ void copy(ARGS) { EACH out[y * n + x] = in[y * n + x]; }
    __global__ void read_rows(ARGS) { EACH out[x * n + y] = in[y * n + x]; }
    __global__ void write_rows(ARGS) { EACH out[y * n + x] = in[x * n + y]; }
    template <int PAD> __device__ void by_tile(ARGS) {
      __shared__ float tile[32][32 + PAD];
      { EACH tile[threadIdx.y + 8 * j][threadIdx.x] = in[y * n + x]; }
      __syncthreads();
      for (int j = 0; j < 32; j += 8)
        out[(blockIdx.x * 32 + threadIdx.y + j) * n + blockIdx.y * 32 + threadIdx.x] =
          tile[threadIdx.x][threadIdx.y + j];
    }
    __global__ void tiled(ARGS) { by_tile<0>(in, out, n); }
    __global__ void padded(ARGS) { by_tile<1>(in, out, n); }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = { n // 32, n // 32 }, block = { 32, 8 } },
      gpu.input("in", "float", n * n), gpu.output("out", "float", n * n, timing), n)
  end,
}
