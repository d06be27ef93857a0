-- The kernels on which a new profile tests itself. No constant comes from them.
local kernels = [=[
  #define I int i = blockIdx.x * blockDim.x + threadIdx.x
  #define ARGS const float *in, const int *keys, float *out, int n
  __global__ void blend(ARGS) { I; out[i] = 0.25f * in[i] + 0.75f * out[i]; }
  __global__ void pairs(ARGS) { I; if (i < n / 2) out[i] = in[2 * i] - in[2 * i + 1]; }
  __global__ void look_up(ARGS) { I; out[i] = in[keys[i] % n]; }
  __global__ void tally(ARGS) { I; atomicAdd(&out[keys[i] % 4096], in[i]); }
  __global__ void taps(ARGS) {
    I;
    float sum = 0;
    for (int k = -4; k <= 4; k++) sum += in[min(max(i + k, 0), n - 1)];
    out[i] = sum;
  }
  __global__ void columns(ARGS) { I; out[i] = in[i % 256 * (n / 256) + i / 256]; }
  __global__ void series(ARGS) {
    I;
    float x = in[i], sum = 0;
    for (int k = 1; k <= 96; k++) sum = sum * x + 1.0f / k;
    out[i] = sum;
  }
  __global__ void angles(ARGS) { I; out[i] = atan2f(in[i], 0.5f) + tanhf(in[i]) * cosf(in[i]); }
  __global__ void precise(ARGS) { I; out[i] = log(1.0 + in[i] * in[i]) / sqrt(2.0 + in[i]); }
  __global__ void digits(ARGS) {
    I;
    int sum = 0;
    for (int rest = keys[i]; rest; rest /= 3) sum += rest % 3;
    out[i] = sum;
  }
  __global__ void ranks(ARGS) {
    __shared__ float tile[256];
    I;
    float own = tile[threadIdx.x] = in[i];
    __syncthreads();
    int rank = 0;
    for (int k = 0; k < 64; k++) rank += tile[threadIdx.x ^ k] < own;
    out[i] = rank;
  }
  __global__ void largest(ARGS) {
    __shared__ float tile[256];
    I;
    tile[threadIdx.x] = in[i];
    for (int half = 128; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) tile[threadIdx.x] = fmaxf(tile[threadIdx.x], tile[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) out[blockIdx.x] = tile[0];
  }
]=]

return {
  title = "A profile's test of itself",
  size = knob{ 2^17, 2^23 },
  knobs = { variant = knob{
    "blend", "pairs", "look_up", "tally", "taps", "columns", "series", "angles",
      "precise", "digits", "ranks", "largest" } },
  host = false,
  kernel = kernels,
  program = function(gpu, p)
    local n = p.size
    gpu.launch(p.variant, { grid = n // 256, block = 256 }, gpu.input("in", "float", n, { fill = "random(0, 1)" }),
      gpu.input("keys", "int", n, { fill = "random(0, 8388607)" }),
      gpu.inout("out", "float", n, { fill = 0, unchecked = "only its time matters" }), n)
  end,
}
