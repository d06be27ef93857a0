return {
  title = "Prefix sums, compaction and sorting within blocks",
  size = knob{ 2^15, 2^23 },
  knobs = { variant = knob{ "up_and_down", "padded", "eight_each", "compact", "bitonic" } },
  host = false,
  kernel = [=[
    template <int PAD> __device__ void sweep(const int *in, int *out) {
      __shared__ int s[1024 + 32];
      auto at = [&](int k) -> int & { return s[k + PAD * (k >> 5)]; };
      int t = threadIdx.x, first = blockIdx.x * 1024, gap = 1;
      at(t) = in[first + t], at(t + 512) = in[first + t + 512];
      for (int d = 512; d; d /= 2, gap *= 2) {
        __syncthreads();
        if (t < d) at(gap * (2 * t + 2) - 1) += at(gap * (2 * t + 1) - 1);
      }
      if (t == 0) at(1023) = 0;
      for (int d = 1; d < 1024; d *= 2) {
        gap /= 2;
        __syncthreads();
        if (t < d) {
          int a = gap * (2 * t + 1) - 1, b = a + gap, left = at(a);
          at(a) = at(b), at(b) += left;
        }
      }
      __syncthreads();
      out[first + t] = at(t), out[first + t + 512] = at(t + 512);
    }
    __global__ void up_and_down(const int *in, int *out) { sweep<0>(in, out); }
    __global__ void padded(const int *in, int *out) { sweep<1>(in, out); }
    __global__ void eight_each(const int *in, int *out) {
      __shared__ int s[2][128];
      int t = threadIdx.x, first = (blockIdx.x * 128 + t) * 8, v[8], sum = 0, side = 0;
      for (int k = 0; k < 8; k++) v[k] = sum += in[first + k];
      s[0][t] = sum;
      for (int d = 1; d < 128; d *= 2, side ^= 1) {
        __syncthreads();
        s[side ^ 1][t] = s[side][t] + (t >= d ? s[side][t - d] : 0);
      }
      for (int k = 0; k < 8; k++) out[first + k] = v[k] + s[side][t] - sum;
    }
    __global__ void compact(const int *in, int *out) {
      __shared__ int count;
      int t = threadIdx.x, first = blockIdx.x * 1024, v = in[first + t], base = 0;
      if (t == 0) count = 0;
      __syncthreads();
      unsigned kept = __ballot_sync(~0u, v % 2);
      if (t % 32 == 0) base = atomicAdd(&count, __popc(kept));
      base = __shfl_sync(~0u, base, 0);
      if (v % 2) out[first + base + __popc(kept & (1u << t % 32) - 1)] = v;
    }
    __global__ void bitonic(const int *in, int *out) {
      __shared__ int s[1024];
      int t = threadIdx.x;
      s[t] = in[blockIdx.x * 1024 + t];
      for (int k = 2; k <= blockDim.x; k *= 2)
        for (int j = k / 2; j; j /= 2) {
          __syncthreads();
          int other = t ^ j;
          if (other > t && (s[t] > s[other]) == !(t & k)) { int v = s[t]; s[t] = s[other]; s[other] = v; }
        }
      __syncthreads();
      out[blockIdx.x * 1024 + t] = s[t];
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local block = ({ eight_each = 128, compact = 1024, bitonic = 1024 })[p.variant] or 512
    gpu.launch(p.variant, { grid = n // 1024, block = block },
      gpu.input("in", "int", n, { fill = "random(0, 9999)" }), gpu.output("out", "int", n, timing))
  end,
}
