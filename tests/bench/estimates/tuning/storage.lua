return {
  title = "Where a thread keeps its values",
  size = knob{ 2^14, 2^20 },
  knobs = { variant = knob{
    "registers", "local_array", "spilled", "constant_same", "constant_apart", "shared_table" } },
  host = false,
  kernel = [=[
    __constant__ float table[256];
    #define ARGS const int *in, float *out, int rounds
    #define I int i = blockIdx.x * blockDim.x + threadIdx.x, key = in[i]
    template <int N> __device__ float churn(int key, int rounds) {
      float v[N], sum = 0;
      _Pragma("unroll") for (int k = 0; k < N; k++) v[k] = key + k;
      for (int r = 0; r < rounds; r++)
        _Pragma("unroll") for (int k = 0; k < N; k++) v[k] = v[k] * 0.5f + v[(k + 7) % N];
      _Pragma("unroll") for (int k = 0; k < N; k++) sum += v[k];
      return sum;
    }
    __global__ void registers(ARGS) { I; out[i] = churn<48>(key, rounds); }
    __global__ void __launch_bounds__(256, 8) spilled(ARGS) { I; out[i] = churn<48>(key, rounds); }
    __global__ void local_array(ARGS) {
      I;
      float v[32];
      for (int k = 0; k < 32; k++) v[k] = k;
      for (int r = 0; r < rounds; r++) v[(key + r * r) % 32] += r;
      out[i] = v[key % 32];
    }
    #define LOOK(from, at) float sum = 0; \
      for (int r = 0; r < 4 * rounds; r++) sum += from[(at) % 256]; out[i] = sum + key;
    __global__ void constant_same(ARGS) { I; LOOK(table, r) }
    __global__ void constant_apart(ARGS) { I; LOOK(table, key + r) }
    __global__ void shared_table(ARGS) {
      __shared__ float own[256];
      I;
      own[threadIdx.x] = key;
      __syncthreads();
      LOOK(own, key + r)
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = n // 256, block = 256 },
      gpu.input("in", "int", n, { fill = "random(0, 255)" }), gpu.output("out", "float", n, timing), 32)
  end,
}
