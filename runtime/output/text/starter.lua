-- A warpwatch experiment. Open it with `warpwatch` and this file's name; each save reloads it.
return {
  title = "Scale a vector",

  -- A knob gives the + and - keys values to move along, and the Sweep view points to plot.
  size = knob{ 2^12, 2^16, 2^20, 2^24, default = 2^20 },
  block = knob{ 32, 128, 256, 1024, default = 256 }, -- The grid is size / block, rounded up.

  -- One for each parameter: "input", "output" or "inout" for a buffer; a knob's name; or a number.
  args = { "output", "input", 2.5, "size" },

  -- Write [=[ and ]=] around source, since C's a[b[i]] would end a plain long string.
  kernel = [=[
    __global__ void scale(float *out, const float *in, float factor, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = in[i] * factor;
    }
  ]=],

  -- The same work in plain C. It gives the host bar, and the answer that the GPU is checked against.
  host = [=[
    void scale(float *out, const float *in, float factor, int n) {
      for (int i = 0; i < n; i++) out[i] = in[i] * factor;
    }
  ]=],

  -- The arrow keys go through the steps. Braces quote a measurement, and `expect` tests what the text claims.
  steps = {
    { text = "The kernel takes {kernel.stopwatch_ms}, and the whole GPU route {total.stopwatch_ms}." },
    { text = "With the data already on the GPU, the route takes {total.stopwatch_ms}.",
      set = { transfers = false },
      expect = function(m, before) return m.total.stopwatch_ms < before.total.stopwatch_ms end },
  },
}
