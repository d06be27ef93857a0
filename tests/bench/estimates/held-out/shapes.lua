return {
  title = "An update in place, by the shape of its grid",
  size = knob{ 50000, 3 * 10^6, 3 * 10^7 },
  knobs = { variant = knob{ "one_each", "odd_blocks", "few_blocks", "many_blocks", "low_occupancy" } },
  host = false,
  kernel = [=[
    __global__ void update(float *x, const float *y, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = x[i] * 0.5f + y[i];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shapes = { one_each = { grid = gpu.blocks(n, 128), block = 128 },
      odd_blocks = { grid = gpu.blocks(n, 333), block = 333 },
                     few_blocks = { grid = 40, block = 256 }, many_blocks = { grid = 2000, block = 512 },
                     low_occupancy = { grid = gpu.blocks(n, 128), block = 128, shared = 48000 } }
    gpu.launch("update", shapes[p.variant], gpu.inout("x", "float", n, timing), gpu.input("y", "float", n), n)
  end,
}
