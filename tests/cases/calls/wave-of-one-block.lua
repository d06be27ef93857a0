-- expect: exit=0 finding=partial-wave line=16
return {
  host = false,
  kernel = [=[
    __global__ void settle(float *x, int rounds) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float v = i;
      for (int r = 0; r < rounds; r++)
        v = v * 0.999f + 1.0f;
      x[i] = v;
    }
  ]=],
  program = function(gpu)
    local blocks = gpu.card.multiprocessors + 1
    local x = gpu.output("x", "float", blocks * 32)
    gpu.launch("settle", { grid = blocks, block = 32, shared = 200000 }, x, 3000000 // blocks)
  end,
}
