-- expect: exit=0 result=ok says="labels" says="odd" says="even"
return {
  size = 5000,
  kernel = [=[
    __global__ void start(int *x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] = i;
    }
    __global__ void next(const int *from, int *to, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) to[i] = from[i] + 1;
    }
  ]=],
  program = function(gpu, p)
    local spare, out = gpu.scratch("spare", "int", p.size), gpu.output("out", "int", p.size, { want = "i + 6" })
    local grid = gpu.blocks(p.size, 256)
    gpu.launch("start", { grid = grid, block = 256, timed = false }, out, p.size)
    for _ = 1, 3 do
      gpu.launch("next", { grid = grid, block = 256, label = "odd" }, out, spare, p.size)
      gpu.launch("next", { grid = grid, block = 256, label = "even" }, spare, out, p.size)
    end
  end,
}
