return {
  title = "The sum of an array",
  size = knob{ 2^16, 2^24 },
  knobs = { variant = knob{ "atomic_each", "interleaved", "strided", "halving", "shuffles", "grid_stride" } },
  host = false,
  kernel = [=[
    #define START int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; __shared__ float s[256]; s[t] = in[i];
    #define ARGS const float *in, float *out, int n
    __global__ void atomic_each(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i % 16 == 0) atomicAdd(out, in[i]);
    }
    __global__ void interleaved(ARGS) {
      START
      for (int d = 1; d < blockDim.x; d *= 2) { __syncthreads(); if (t % (2 * d) == 0) s[t] += s[t + d]; }
      if (t == 0) out[blockIdx.x] = s[0];
    }
    __global__ void strided(ARGS) {
      START
      for (int d = 1; d < blockDim.x; d *= 2) { __syncthreads();
        if (2 * d * t < 256) s[2 * d * t] += s[2 * d * t + d]; }
      if (t == 0) out[blockIdx.x] = s[0];
    }
    __global__ void halving(ARGS) {
      START
      for (int d = blockDim.x / 2; d; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
      if (t == 0) out[blockIdx.x] = s[0];
    }
    __device__ void finish(float v, float *out) {
      for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
      if (threadIdx.x % 32 == 0) atomicAdd(out, v);
    }
    __global__ void shuffles(ARGS) { finish(in[blockIdx.x * blockDim.x + threadIdx.x], out); }
    __global__ void grid_stride(ARGS) {
      float v = 0;
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v += in[i];
      finish(v, out);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    timing.fill = 0
    gpu.launch(p.variant, { grid = p.variant == "grid_stride" and 256 or n // 256, block = 256 },
      gpu.input("in", "float", n), gpu.inout("out", "float", n // 256, timing), n)
  end,
}
