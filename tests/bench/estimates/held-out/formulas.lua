return {
  title = "Formulas from finance, learning and physics",
  size = knob{ 20000, 2^22 },
  knobs = { variant = knob{ "options", "double_options", "gelu", "great_circle", "monte_carlo", "polynomial" } },
  host = false,
  kernel = [=[
    #define ARGS const float *in, float *out, int n
    #define I int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return
    template <class T> __device__ T price(T spot) {
      T years = T(0.5) + spot, spread = T(0.3) * sqrt(years), d = (log(spot + T(0.5)) + T(0.065) * years) / spread;
      return spot * erfc(-d * T(0.7071)) / 2 - exp(T(-0.02) * years) * erfc((spread - d) * T(0.7071)) / 2;
    }
    __global__ void options(ARGS) { I; out[i] = price<float>(in[i]); }
    __global__ void double_options(ARGS) { I; out[i] = price<double>(in[i]); }
    __global__ void gelu(ARGS) {
      I; float x = in[i]; out[i] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x))); }
    __global__ void great_circle(ARGS) {
      I;
      float sum = 0;
      for (int k = 0; k < 16; k++) {
        float a = sinf((in[i] - k) / 2), b = sinf(k * 0.05f);
        sum += asinf(sqrtf(fminf(a * a + cosf(in[i]) * b * b, 1)));
      }
      out[i] = sum;
    }
    __global__ void monte_carlo(ARGS) {
      I;
      unsigned long long state = i;
      int inside = 0;
      for (int k = 0; k < 50; k++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        float x = (state >> 40) / 16777216.0f, y = (state >> 16 & 0xffffff) / 16777216.0f;
        inside += x * x + y * y < 1;
      }
      out[i] = inside;
    }
    __global__ void polynomial(ARGS) {
      I;
      float sum = 0;
      for (int k = 0; k < 200; k++) sum = sum * in[i] + 0.01 * k;
      out[i] = sum;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = gpu.blocks(n, 192), block = 192 },
      gpu.input("in", "float", n), gpu.output("out", "float", n, timing), n)
  end,
}
