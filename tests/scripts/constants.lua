-- expect: exit=0 result=ok
return {
  size = 1000,
  kernel = [=[
    __constant__ float weights[3];
    __constant__ int offset;
    __constant__ int table[16];
    __global__ void apply(float *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = SCALE * weights[i % 3] + offset + table[i % 16];
    }
  ]=],
  program = function(gpu, p)
    gpu.define("SCALE", 4)
    gpu.constant("weights", { 0.25, 0.5, 0.75 })
    gpu.constant("offset", 7)
    gpu.constant("table", gpu.input("squares", "int", 16, { fill = "i * i" }))
    local out = gpu.output("out", "float", p.size, { want = "i % 3 + 1 + 7 + (i % 16) * (i % 16)" })
    gpu.launch("apply", { grid = gpu.blocks(p.size, 128), block = 128 }, out, p.size)
  end,
}
