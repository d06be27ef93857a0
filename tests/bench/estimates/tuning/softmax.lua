return {
  title = "Softmax of rows of 1,024",
  size = knob{ 64, 16384 },
  knobs = { variant = knob{ "thread_each", "warp_each", "block_each", "in_registers" } },
  host = false,
  kernel = [=[
    enum { W = 1024 };
    __device__ float warp_max(float v) {
      for (int d = 16; d; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d)); return v; }
    __device__ float warp_sum(float v) { for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); return v; }
    __global__ void thread_each(const float *in, float *out, int w) {
      int row = blockIdx.x * blockDim.x + threadIdx.x;
      const float *x = in + row * w;
      float top = -1e30f, sum = 0;
      for (int k = 0; k < w; k++) top = fmaxf(top, x[k]);
      for (int k = 0; k < w; k++) sum += expf(x[k] - top);
      for (int k = 0; k < w; k++) out[row * w + k] = expf(x[k] - top) / sum;
    }
    __global__ void warp_each(const float *in, float *out, int w) {
      int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
      const float *x = in + row * w;
      float top = -1e30f, sum = 0;
      for (int k = lane; k < w; k += 32) top = fmaxf(top, x[k]);
      top = warp_max(top);
      for (int k = lane; k < w; k += 32) sum += expf(x[k] - top);
      sum = warp_sum(sum);
      for (int k = lane; k < w; k += 32) out[row * w + k] = expf(x[k] - top) / sum;
    }
    __global__ void block_each(const float *in, float *out, int w) {
      __shared__ float part[256];
      const float *x = in + blockIdx.x * w;
      int t = threadIdx.x;
      float top = -1e30f, sum = 0;
      for (int k = t; k < w; k += 256) top = fmaxf(top, x[k]);
      part[t] = top;
      __syncthreads();
      for (int d = 128; d; d /= 2) { if (t < d) part[t] = fmaxf(part[t], part[t + d]); __syncthreads(); }
      top = part[0];
      __syncthreads();
      for (int k = t; k < w; k += 256) sum += expf(x[k] - top);
      part[t] = sum;
      __syncthreads();
      for (int d = 128; d; d /= 2) { if (t < d) part[t] += part[t + d]; __syncthreads(); }
      for (int k = t; k < w; k += 256) out[blockIdx.x * w + k] = expf(x[k] - top) / part[0];
    }
    __global__ void in_registers(const float *in, float *out, int w) {
      int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
      float v[W / 32], top = -1e30f, sum = 0;
      for (int k = 0; k < W / 32; k++) top = fmaxf(top, v[k] = in[row * w + 32 * k + lane]);
      top = warp_max(top);
      for (int k = 0; k < W / 32; k++) sum += v[k] = __expf(v[k] - top);
      sum = 1 / warp_sum(sum);
      for (int k = 0; k < W / 32; k++) out[row * w + 32 * k + lane] = v[k] * sum;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shape = ({ thread_each = { n // 64, 64 }, block_each = { n, 256 } })[p.variant] or { n // 4, 128 }
    gpu.launch(p.variant, { grid = shape[1], block = shape[2] },
      gpu.input("in", "float", n * 1024), gpu.output("out", "float", n * 1024, timing), 1024)
  end,
}
