-- expect: exit=0 finding=tiny-copies line=13
return {
  host = false,
  kernel = [=[
    __global__ void bump(float *x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n)
        x[i] += 1;
    }
  ]=],
  program = function(gpu)
    local x = gpu.inout("x", "float", 6400, { fill = 1, want = "2" })
    for first = 0, 6399, 32 do gpu.copy_in(x:slice(first, 32)) end
    gpu.launch("bump", { grid = 25, block = 256 }, x, 6400)
  end,
}
