return {
  title = "Softmax and layer norm of rows of 4,096",
  size = knob{ 128, 4096 },
  knobs = { variant = knob{ "three_passes", "online", "vectors", "layer_norm", "norm_by_thread" } },
  host = false,
  kernel = [=[
    template <class F> __device__ float across(float v, F f) {
      __shared__ float part[32];
      for (int d = 16; d; d /= 2) v = f(v, __shfl_xor_sync(~0u, v, d));
      __syncthreads();
      if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = v;
      __syncthreads();
      v = part[0];
      for (int k = 1; k < blockDim.x / 32; k++) v = f(v, part[k]);
      return v;
    }
    struct Add { __device__ float operator()(float a, float b) { return a + b; } };
    struct Max { __device__ float operator()(float a, float b) { return fmaxf(a, b); } };
    #define ROW for (int k = threadIdx.x; k < w; k += blockDim.x)
    __global__ void three_passes(const float *in, float *out, int w) {
      in += blockIdx.x * w, out += blockIdx.x * w;
      float top = -1e30f, sum = 0;
      ROW top = fmaxf(top, in[k]);
      top = across(top, Max());
      ROW sum += out[k] = expf(in[k] - top);
      sum = across(sum, Add());
      ROW out[k] /= sum;
    }
    __global__ void online(const float *in, float *out, int w) {
      in += blockIdx.x * w, out += blockIdx.x * w;
      float top = -1e30f, sum = 0;
      ROW { float next = fmaxf(top, in[k]); sum = sum * expf(top - next) + expf(in[k] - next); top = next; }
      float all = across(top, Max());
      sum = across(sum * expf(top - all), Add());
      ROW out[k] = expf(in[k] - all) / sum;
    }
    __global__ void vectors(const float *in, float *out, int w) {
      float4 v[2];
      float top = -1e30f, sum = 0;
      for (int k = 0; k < 2; k++) {
        v[k] = ((const float4 *)(in + blockIdx.x * w))[threadIdx.x + 512 * k];
        top = fmaxf(fmaxf(fmaxf(v[k].x, v[k].y), fmaxf(v[k].z, v[k].w)), top);
      }
      top = across(top, Max());
      for (float4 &e : v) {
        e = make_float4(__expf(e.x - top), __expf(e.y - top), __expf(e.z - top), __expf(e.w - top));
        sum += e.x + e.y + e.z + e.w;
      }
      float by = 1 / across(sum, Add());
      for (int k = 0; k < 2; k++)
        ((float4 *)(out + blockIdx.x * w))[threadIdx.x + 512 * k] =
            make_float4(v[k].x * by, v[k].y * by, v[k].z * by, v[k].w * by);
    }
    __global__ void layer_norm(const float *in, float *out, int w) {
      in += blockIdx.x * w, out += blockIdx.x * w;
      float mean = 0, spread = 0;
      ROW mean += in[k];
      mean = across(mean, Add()) / w;
      ROW spread += (in[k] - mean) * (in[k] - mean);
      float by = rsqrtf(across(spread, Add()) / w + 1e-5f);
      ROW out[k] = (in[k] - mean) * by;
    }
    __global__ void norm_by_thread(const float *in, float *out, int w) {
      int row = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < w; k++) sum += in[row * w + k] * in[row * w + k];
      for (int k = 0; k < w; k++) out[row * w + k] = in[row * w + k] * rsqrtf(sum / w);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shape = p.variant == "norm_by_thread" and { grid = n // 32, block = 32 } or { grid = n, block = 512 }
    gpu.launch(p.variant, shape, gpu.input("in", "float", n * 4096), gpu.output("out", "float", n * 4096, timing), 4096)
  end,
}
