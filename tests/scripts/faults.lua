-- expect: exit=0 result=ok
-- Each value of `fault` but the first goes wrong in its own way.
local faults = {
  "none", "pointer", "hang", "assert", "host crash", "host hang", "overrun", "underrun", "short", "sign", "block",
  "shared", "nan", "stale",
}

return {
  size = 10000,
  knobs = { fault = knob(faults) },
  kernel = [=[
    __global__ void negate(const float *in, float *out, int fault, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (fault == 2) out[-(1ll << 40)] = 1;
      while (fault == 3 && ((const volatile float *)in)[0] >= 0) {}
      assert(fault != 4 || i > 0);
      if (fault == 8 && i == 0) out[-1] = 1;
      if (i < n || fault == 7) out[i] = fault == 10 ? in[i] : fault == 13 && i == 5 ? sqrtf(-1 - in[i]) : -in[i % n];
    }
  ]=],
  host = [=[
    void negate(const float *in, float *out, int fault, int n) {
      if (fault == 5) *(volatile int *)8 = 1;
      while (fault == 6 && ((const volatile float *)in)[0] >= 0) {}
      for (int i = 0; i < n; i++) out[i] = -in[i];
    }
  ]=],
  program = function(gpu, p)
    local number = 1
    while faults[number] ~= p.fault do number = number + 1 end
    local input = gpu.input("in", "float", p.size, { fill = "1 + i % 9" })
    local out = gpu.output("out", "float", p.size, { stale = p.fault == "stale" })
    local shape = { grid = p.fault == "short" and p.size // 256 or gpu.blocks(p.size, 256), block = 256 }
    if p.fault == "block" or p.fault == "stale" then shape = { grid = 1, block = p.size } end
    if p.fault == "shared" then shape.shared = 2^20 end
    gpu.host("negate", input, out, number, p.size)
    gpu.launch("negate", shape, input, out, number, p.size)
  end,
}
