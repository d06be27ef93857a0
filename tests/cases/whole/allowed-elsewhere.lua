-- expect: exit=1 result=wrong finding=race line=7
return {
  title = "A comment allows only the hazard that it names, on its own line",
  kernel = [=[
    __global__ void pick(int *winner) {
      winner[0] = threadIdx.x; // warpwatch: allow race
      winner[1] = threadIdx.x; // warpwatch: allow uninitialised
    }
  ]=],
  host = false,
  program = function(gpu)
    gpu.launch("pick", { grid = 1, block = 64 }, gpu.output("winner", "int", 2))
  end,
}
