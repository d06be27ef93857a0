-- expect: exit=0 result=ok
return {
  size = 100000,
  set = { pinned = true },
  kernel = [=[
    __global__ void triple(int *x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] *= 3;
    }
  ]=],
  program = function(gpu, p)
    local x = gpu.inout("x", "int", p.size, { fill = "i", want = "3 * i" })
    for part, stream in ipairs({ "left", "right" }) do
      local half = x:slice((part - 1) * p.size // 2, p.size // 2)
      gpu.copy_in(half, { stream = stream })
      gpu.launch("triple", { grid = gpu.blocks(half.count, 256), block = 256, stream = stream }, half, half.count)
      gpu.copy_out(half, { stream = stream })
    end
    gpu.wait()
  end,
}
