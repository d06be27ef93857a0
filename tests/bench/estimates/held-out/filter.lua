return {
  title = "A filter of 31 taps",
  size = knob{ 2^15, 2^23 },
  knobs = { variant = knob{ "from_global", "from_constant", "staged", "four_each" } },
  host = false,
  kernel = [=[
    enum { TAPS = 31 };
    __constant__ float weights[TAPS];
    #define ARGS const float *in, const float *w, float *out, int taps
    __global__ void from_global(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < taps; k++) sum += in[i + k] * w[k];
      out[i] = sum;
    }
    __global__ void from_constant(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < TAPS; k++) sum += in[i + k] * weights[k];
      out[i] = sum;
    }
    __global__ void staged(ARGS) {
      __shared__ float tile[256 + TAPS];
      int t = threadIdx.x, i = blockIdx.x * 256 + t;
      tile[t] = in[i];
      if (t < TAPS) tile[256 + t] = in[i + 256];
      __syncthreads();
      float sum = 0;
      for (int k = 0; k < TAPS; k++) sum += tile[t + k] * weights[k];
      out[i] = sum;
    }
    __global__ void four_each(ARGS) {
      int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
      float sum[4] = {};
      for (int k = 0; k < TAPS; k++)
        for (int j = 0; j < 4; j++) sum[j] += in[i + j + k] * weights[k];
      for (int j = 0; j < 4; j++) out[i + j] = sum[j];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local w = gpu.input("w", "float", 31)
    gpu.constant("weights", w)
    gpu.launch(p.variant, { grid = n // (p.variant == "four_each" and 1024 or 256), block = 256 },
      gpu.input("in", "float", n + 32), w, gpu.output("out", "float", n, timing), 31)
  end,
}
