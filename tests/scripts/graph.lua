-- expect: exit=0 result=ok
return {
  kernel = "__global__ void add(int *x, int by) { x[threadIdx.x] += by; }",
  program = function(gpu)
    local x = gpu.output("x", "int", 64, { fill = 0, want = 55 })
    gpu.graph(function()
      for by = 1, 10 do gpu.launch("add", { grid = 1, block = 64 }, x, by) end
    end)
  end,
}
