return {
  title = "Functions of each element, 20 times over",
  size = knob{ 2^13, 2^21 },
  knobs = { variant = knob{
    "exponential", "power", "root", "double_exp", "double_divide", "hash", "long_remainder" } },
  host = false,
  kernel = [=[
    #define EACH(Type, step)                               \
      int i = blockIdx.x * blockDim.x + threadIdx.x;       \
      Type v = in[i] * 100;                                \
      for (int k = 0; k < rounds; k++) step;               \
      out[i] = v;
    #define ARGS const float *in, float *out, int rounds
    __global__ void exponential(ARGS) { EACH(float, v = expf(-v) + logf(v + 2)) }
    __global__ void power(ARGS) { EACH(float, v = powf(v + 1, 0.7f)) }
    __global__ void root(ARGS) { EACH(float, v = sqrtf(v + k)) }
    __global__ void double_exp(ARGS) { EACH(double, v = exp(-v) + 0.5) }
    __global__ void double_divide(ARGS) { EACH(double, v = 3 / (v + 1)) }
    __global__ void hash(ARGS) { EACH(unsigned, v = (v ^ v >> 15) * 2246822519u + (v << 3 | k)) }
    __global__ void long_remainder(ARGS) { EACH(long long, v = (v + 5000000000LL) * 48271 % (2147483000LL + rounds)) }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = n // 256, block = 256 },
      gpu.input("in", "float", n), gpu.output("out", "float", n, timing), 20)
  end,
}
