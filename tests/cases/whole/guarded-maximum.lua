-- expect: exit=0 result=ok finding=benign-race line=7 none=race says=No.hazards
return {
  title = "A plain read spares most threads their atomic",
  kernel = [=[
    __global__ void largest(const int *x, int *top) {
      int v = x[blockIdx.x * blockDim.x + threadIdx.x];
      if (v > *top) atomicMax(top, v);
    }
  ]=],
  host = false,
  program = function(gpu)
    local x = gpu.input("x", "int", 4096, { fill = "i * 37 % 1000" })
    gpu.launch("largest", { grid = 16, block = 256 }, x, gpu.output("top", "int", 1, { fill = 0, want = "999" }))
  end,
}
