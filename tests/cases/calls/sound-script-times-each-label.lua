-- expect: exit=0 none=alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave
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
    local x = gpu.output("x", "float", 1024, { fill = 0, want = "100" })
    for round = 1, 100 do
      gpu.launch("bump", { grid = 4, block = 256, label = round % 2 == 0 and "even" or "odd" }, x, 1024)
      gpu.wait()
    end
  end,
}
