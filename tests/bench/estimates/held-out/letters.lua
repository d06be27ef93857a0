return {
  title = "Counting letters, and other sums by key",
  size = knob{ 2^17, 2^23 },
  knobs = { variant = knob{ "direct", "private_copy", "skewed", "in_registers", "weights", "tickets" } },
  host = false,
  kernel = [=[
    #define ARGS const unsigned char *text, unsigned *counts, int n
    #define EACH for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    __global__ void direct(ARGS) { EACH atomicAdd(&counts[text[i] % 26], 1); }
    template <int SKEW> __device__ void privately(ARGS) {
      __shared__ unsigned own[128];
      if (threadIdx.x < 128) own[threadIdx.x] = 0;
      __syncthreads();
      EACH atomicAdd(&own[text[i] < SKEW ? 0 : text[i]], SKEW ? text[i] : 1);
      __syncthreads();
      if (threadIdx.x < 128) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
    }
    __global__ void private_copy(ARGS) { privately<0>(text, counts, n); }
    __global__ void skewed(ARGS) { privately<100>(text, counts, n); }
    __global__ void in_registers(ARGS) {
      unsigned own[7] = {};
      EACH for (int k = 0; k < 7; k++) own[k] += text[i] / 19 == k;
      for (int k = 0; k < 7; k++) atomicAdd(&counts[k], own[k]);
    }
    __global__ void weights(ARGS) { EACH atomicAdd((float *)&counts[text[i] * 32 + i % 7], 0.5f); }
    __global__ void tickets(ARGS) { EACH if (text[i] < 8) counts[1 + atomicAdd(counts, 1) % 4096] = i; }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    timing.fill = 0
    gpu.launch(p.variant, { grid = math.min(n // 2048, 1024), block = 512, allow = { "race" } },
      gpu.input("text", "unsigned char", n, { fill = "random(0, 127)" }),
        gpu.inout("counts", "unsigned", 8192, timing), n)
  end,
}
