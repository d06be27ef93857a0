-- expect: exit=0 result=ok
-- Past 48 KB, dynamic shared memory has to be asked for.
return {
  size = 4096,
  kernel = [=[
    template <typename T, int BLOCK> __global__ void reverse(const T *in, T *out) {
      extern __shared__ double raw[];
      T *part = (T *)raw;
      part[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
      __syncthreads();
      out[blockIdx.x * BLOCK + threadIdx.x] = part[BLOCK - 1 - threadIdx.x];
    }
  ]=],
  program = function(gpu, p)
    local input = gpu.input("in", "double", p.size, { fill = "random(-1.0, 1.0)" })
    local out = gpu.output("out", "double", p.size, { want = "in[i / 128 * 128 + 127 - i % 128]" })
    gpu.launch("reverse<double, 128>", { grid = p.size // 128, block = 128, shared = 60 * 1024 }, input, out)
  end,
}
