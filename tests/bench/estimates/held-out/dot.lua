return {
  title = "A dot product",
  size = knob{ 100000, 2^24 },
  knobs = { variant = knob{ "one_block", "chunks", "block_atomic", "vectors", "doubles" } },
  host = false,
  kernel = [=[
    #define ARGS const float *a, const float *b, float *out, int n
    template <class T> __device__ void finish(T v, float *out) {
      __shared__ T s[1024];
      int t = threadIdx.x;
      s[t] = v;
      __syncthreads();
      for (int d = blockDim.x / 2; d; d >>= 1) { if (t < d) s[t] += s[t + d]; __syncthreads(); }
      if (t == 0) atomicAdd(out, (float)s[0]);
    }
    template <class T> __device__ void striding(ARGS) {
      T v = 0;
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v += (T)a[i] * b[i];
      finish(v, out);
    }
    __global__ void one_block(ARGS) { striding<float>(a, b, out, n / 8); }
    __global__ void doubles(ARGS) { striding<double>(a, b, out, n); }
    __global__ void block_atomic(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      finish(i < n ? a[i] * b[i] : 0, out);
    }
    __global__ void chunks(ARGS) {
      int first = (blockIdx.x * blockDim.x + threadIdx.x) * 64;
      float v = 0;
      for (int i = first; i < min(first + 64, n); i++) v += a[i] * b[i];
      finish(v, out);
    }
    __global__ void vectors(ARGS) {
      float v = 0;
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 x = ((const float4 *)a)[i], y = ((const float4 *)b)[i];
        v += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
      }
      finish(v, out);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shapes = { one_block = { 1, 1024 }, chunks = { gpu.blocks(n, 64 * 128), 128 },
                     block_atomic = { gpu.blocks(n, 512), 512 } }
    local shape = shapes[p.variant] or { 528, 256 }
    timing.fill = 0
    gpu.launch(p.variant, { grid = shape[1], block = shape[2] },
      gpu.input("a", "float", n), gpu.input("b", "float", n), gpu.inout("out", "float", 1, timing), n)
  end,
}
