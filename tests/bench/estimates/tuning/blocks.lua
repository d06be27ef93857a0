return {
  title = "A scaled sum of vectors, by the size of its blocks",
  size = knob{ 10000, 10^6, 2 * 10^7 },
  knobs = { variant = knob{ "block_8", "block_32", "block_100", "block_256", "block_1024" } },
  host = false,
  kernel = [=[
    __global__ void axpy(const float *x, const float *y, float *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = 2 * x[i] + y[i];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local block = tonumber(p.variant:match("%d+"))
    gpu.launch("axpy", { grid = gpu.blocks(n, block), block = block },
      gpu.input("x", "float", n), gpu.input("y", "float", n), gpu.output("out", "float", n, timing), n)
  end,
}
