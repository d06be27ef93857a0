return {
  title = "Branches and loops that part a warp",
  size = knob{ 2^12, 2^20 },
  knobs = { variant = knob{ "by_lane", "by_warp", "collatz", "mandelbrot", "triangle" } },
  host = false,
  kernel = [=[
    #define I int i = blockIdx.x * blockDim.x + threadIdx.x
    __device__ float choose(int way, float v, int rounds) {
      for (int k = 0; k < rounds; k++) {
        switch (way) {
        case 0: v = v * v * 0.5f + 0.1f; break;
        case 1: v = __sinf(v) + v * 0.25f; break;
        case 2: v = fabsf(v - 1) * 0.9f; v = v * v - 0.3f; break;
        default: v = 1 / (2 + v * v);
        }
      }
      return v;
    }
    __global__ void by_lane(float *out, int n) { I; out[i] = choose(i % 4, 0.5f, 100); }
    __global__ void by_warp(float *out, int n) { I; out[i] = choose(i / 32 % 4, 0.5f, 100); }
    __global__ void collatz(float *out, int n) {
      I, steps = 0;
      for (unsigned long long v = i + 1; v != 1; steps++) v = v % 2 ? 3 * v + 1 : v / 2;
      out[i] = steps;
    }
    __global__ void mandelbrot(float *out, int n) {
      I, side = sqrtf(n), steps = 0;
      float a = 3.0f * (i % side) / side - 2, b = 3.0f * (i / side) / side - 1.5f, x = 0, y = 0;
      for (; steps < 500 && x * x + y * y < 4; steps++) { float next = x * x - y * y + a; y = 2 * x * y + b; x = next; }
      out[i] = steps;
    }
    __global__ void triangle(float *out, int n) {
      I;
      float v = 0;
      for (int k = 0; k < 2000.0f * i / n; k++) v = v * 0.99f + 1;
      out[i] = v;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = n // 128, block = 128 }, gpu.output("out", "float", n, timing), n)
  end,
}
