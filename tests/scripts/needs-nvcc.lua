-- needs: nvcc
-- expect: exit=0 result=ok finding=compiled-by-nvcc
return {
  kernel_file = "lab/limits.cu",
  program = function(gpu)
    gpu.launch("largest", { grid = 2, block = 64 }, gpu.output("out", "int", 100, { want = 32767 }), 100)
  end,
}
