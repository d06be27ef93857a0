-- expect: exit=0 finding=default-stream line=17
return {
  host = false,
  kernel = [=[
    __global__ void settle(float *x, int rounds) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float v = x[i];
      for (int r = 0; r < rounds; r++)
        v = v * 0.999f + 1.0f;
      x[i] = v;
    }
  ]=],
  program = function(gpu)
    local x = gpu.output("x", "float", 128)
    for job = 1, 4 do
      local part = x:slice(32 * (job - 1), 32)
      gpu.memset(part, 0)
      gpu.launch("settle", { grid = 1, block = 32, stream = job }, part, 100000)
    end
  end,
}
