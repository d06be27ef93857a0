return {
  title = "Room for more warps",
  size = 2^23,
  block = 128,
  knobs = {
    shared_kb = knob{ 0, 12, 24, 48 },
    variant = knob{ "lean", "greedy" },
  },
  set = { transfers = false },
  host = false,

  kernel = [=[
    __global__ void lean(const float *in, float *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = 2 * in[i];
    }

    // Stands for a rare case that needs many values at once.
    __device__ float repair(float x, int rounds) {
      float terms[112], sum = 0;
      #pragma unroll
      for (int k = 0; k < 112; k++) terms[k] = x + k;
      #pragma unroll 1
      for (int r = 0; r < rounds; r++) {
        #pragma unroll
        for (int k = 0; k < 112; k++) terms[k] = terms[k] * x + r;
      }
      #pragma unroll
      for (int k = 0; k < 112; k++) sum += terms[k];
      return sum;
    }

    __global__ void greedy(const float *in, float *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = in[i] < 0 ? repair(in[i], n) : 2 * in[i];
    }
  ]=],

  program = function(gpu, p)
    local input = gpu.input("in", "float", p.size)
    local out = gpu.output("out", "float", p.size, { want = "2 * in[i]" })
    local shape = { grid = gpu.blocks(p.size, p.block), block = p.block, shared = 1024 * p.shared_kb }
    gpu.launch(p.variant, shape, input, out, p.size)
  end,

  steps = {
    { text = "\"Why did adding code that never runs slow my kernel down?\" This card has {device.multiprocessors} "
        .. "multiprocessors. Each holds several blocks at once, and when a warp waits for memory it turns to another. "
        .. "With all of them full, this kernel takes {kernel.stopwatch_ms}.",
      line = "out[i] = 2 * in[i]",
      expect = function(m) return not m.found["gpu-underfilled"] and m.kernels.lean.registers <= 32 end },

    { text = "Let each block ask for {shared_kb} KB of shared memory, and never touch it. The kernel's instructions "
        .. "are exactly the same.",
      set = { shared_kb = 48 }, line = "lean<<<",
      ask = { "How does the time change?", "not at all", "it gets clearly longer" },
      answer = function(m, before) return m.kernel.busy_ms > 1.3 * before.kernel.busy_ms and 2 or 1 end,
      reveal = "It takes {kernel.stopwatch_ms / before.kernel.stopwatch_ms} as long. A multiprocessor's shared memory "
        .. "is divided among its blocks, so fewer fit, and there are fewer warps to turn to. The share of its places "
        .. "for warps that are filled is the occupancy.",
      expect = function(m, before)
        return m.kernel.busy_ms > 1.3 * before.kernel.busy_ms and m.found["gpu-underfilled"]
      end },

    { text = "Occupancy need not be full, only enough to keep the memory busy. A little shared memory costs little or "
        .. "nothing, and past some point each doubling shows in the time.",
      set = { shared_kb = 48 }, sweep = "shared_kb",
      expect = function(m)
        local function busy(point) return m.sweep.points[point].phases.kernel.busy_ms end
        return busy(4) - busy(3) > busy(2) - busy(1)
      end },

    { text = "Registers are divided up too. This kernel has a branch for negative inputs, of which there are none. "
        .. "But every thread gets the {kernels.greedy.registers} registers that the branch would need, in place of "
        .. "{before.kernels.lean.registers}, and it takes {kernel.stopwatch_ms / before.kernel.stopwatch_ms} as long.",
      set = { variant = "greedy" }, before = 1, line = "repair(in[i], n)",
      expect = function(m, before)
        return m.kernel.busy_ms > 1.3 * before.kernel.busy_ms and m.kernels.greedy.registers > 96
      end },

    { text = "Your turn. __launch_bounds__(128, 8), written before a kernel's name, asks the compiler to make 8 "
        .. "blocks of 128 fit. It then keeps the rare branch's values in memory. Press e, and bring greedy down to 64 "
        .. "registers.",
      set = { variant = "greedy", size = 2^18 }, line = "void greedy",
      expect = function(m) return m.kernels.greedy.registers > 64 end,
      goal = function(m) return m.settings.variant == "greedy" and m.kernels.greedy.registers <= 64 end,
      solution = { edit = { "void greedy(", "void __launch_bounds__(128, 8) greedy(" } } },
  },
}
