-- expect: exit=1 result=wrong finding=unwritten-output says=blockIdx
return {
  kernel = [=[
    __global__ void twice(float *y) { y[threadIdx.x] = 2 * threadIdx.x; }
  ]=],
  host = false,
  program = function(gpu)
    gpu.launch("twice", { grid = 4, block = 256 }, gpu.output("y", "float", 1024, { want = "2 * i" }))
  end,
}
