-- expect: exit=0 result=ok
return {
  kernel = "__global__ void upper(const char *in, char *out) { out[threadIdx.x] = in[threadIdx.x] & ~32; }",
  program = function(gpu)
    local input = gpu.input("in", "char", 25, { file = "lab/message.txt" })
    local out = gpu.output("out", "char", 25, { want = '"warpwatch reads raw bytes"[i] & ~32' })
    gpu.launch("upper", { grid = 1, block = 25 }, input, out)
  end,
}
