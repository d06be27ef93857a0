return {
  title = "Reading and writing at a stride",
  size = knob{ 2^17, 2^22 },
  knobs = { variant = knob{ "read_2", "read_8", "read_32", "write_2", "write_8", "write_32" } },
  host = false,
  kernel = [=[
    __global__ void reading(const float *in, float *out, int stride) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      out[i] = in[i * stride];
    }
    __global__ void writing(const float *in, float *out, int stride) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      out[i * stride] = in[i];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local kernel, stride = p.variant:match("(%a+)_(%d+)")
    stride = tonumber(stride)
    if stride == 32 then n = n // 2 end
    gpu.launch(kernel == "read" and "reading" or "writing",
      { grid = n // 256, block = 256 }, gpu.input("in", "float", kernel == "read" and n * stride or n),
      gpu.output("out", "float", kernel == "write" and n * stride or n, timing), stride)
  end,
}
