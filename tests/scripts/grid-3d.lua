-- expect: exit=0 result=ok
return {
  block = knob{ { 8, 4, 2 }, { 4, 4, 4 } },
  kernel = [=[
    __global__ void number(int *out, int w, int h, int d) {
      int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      int z = blockIdx.z * blockDim.z + threadIdx.z;
      if (x < w && y < h && z < d) out[(z * h + y) * w + x] = x + 100 * y + 10000 * z;
    }
  ]=],
  program = function(gpu, p)
    local out = gpu.output("out", "int", 30 * 20 * 7, { want = "i % 30 + 100 * (i / 30 % 20) + 10000 * (i / 600)" })
    gpu.launch("number", { grid = gpu.blocks({ x = 30, y = 20, z = 7 }, p.block), block = p.block }, out, 30, 20, 7)
  end,
}
