return {
  title = "Running totals within blocks of 512",
  size = knob{ 2^14, 2^24 },
  knobs = { variant = knob{ "doubling", "tree", "shuffles", "one_thread" } },
  host = false,
  kernel = [=[
    #define START int t = threadIdx.x, i = blockIdx.x * 512 + t; __shared__ int s[512];
    __global__ void doubling(const int *in, int *out) {
      START
      s[t] = in[i];
      for (int d = 1; d < 512; d *= 2) {
        __syncthreads();
        int add = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += add;
      }
      out[i] = s[t];
    }
    __global__ void tree(const int *in, int *out) {
      START
      s[t] = in[i];
      for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        int k = (t + 1) * 2 * d - 1;
        if (k < 512) s[k] += s[k - d];
      }
      for (int d = blockDim.x / 4; d; d /= 2) {
        __syncthreads();
        int k = (t + 1) * 2 * d - 1;
        if (k + d < 512) s[k + d] += s[k];
      }
      __syncthreads();
      out[i] = s[t];
    }
    __device__ int warp_scan(int v) {
      for (int d = 1; d < 32; d *= 2) { int up = __shfl_up_sync(~0u, v, d); if (threadIdx.x % 32 >= d) v += up; }
      return v;
    }
    __global__ void shuffles(const int *in, int *out) {
      START
      int v = warp_scan(in[i]);
      if (t % 32 == 31) s[t / 32] = v;
      __syncthreads();
      if (t < 32) s[t] = warp_scan(t < 16 ? s[t] : 0);
      __syncthreads();
      out[i] = v + (t >= 32 ? s[t / 32 - 1] : 0);
    }
    __global__ void one_thread(const int *in, int *out) {
      START
      s[t] = in[i];
      __syncthreads();
      if (t == 0) for (int k = 1; k < blockDim.x; k++) s[k] += s[k - 1];
      __syncthreads();
      out[i] = s[t];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = n // 512, block = 512 }, gpu.input("in", "int", n),
      gpu.output("out", "int", n, timing))
  end,
}
