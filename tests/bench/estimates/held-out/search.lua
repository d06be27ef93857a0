return {
  title = "Searching, with work that depends on the data",
  size = knob{ 2^13, 2^20 },
  knobs = { variant = knob{ "binary", "primes", "nearest", "divisors", "chase" } },
  host = false,
  kernel = [=[
    #define ARGS const int *sorted, const int *key, int *out, int n
    #define I int i = blockIdx.x * blockDim.x + threadIdx.x
    __global__ void binary(ARGS) {
      I, low = 0, high = n;
      while (low < high) { int middle = (low + high) / 2;
        if (sorted[middle] < key[i]) low = middle + 1; else high = middle; }
      out[i] = low;
    }
    __global__ void primes(ARGS) {
      I, v = key[i] + 2, prime = 1;
      for (int d = 2; d * d <= v; d++) if (v % d == 0) { prime = 0; break; }
      out[i] = prime;
    }
    __global__ void nearest(ARGS) {
      I, best = 0;
      float least = 1e30f;
      for (int k = 0; k < 64; k++) {
        float x = key[i] - key[2 * k], y = sorted[i] - key[2 * k + 1], distance = sqrtf(x * x + y * y);
        if (distance < least) least = distance, best = k;
      }
      out[i] = best;
    }
    __global__ void divisors(ARGS) {
      I, a = key[i] + 1, b = n - i;
      while (b) { int rest = a % b; a = b; b = rest; }
      out[i] = a;
    }
    __global__ void chase(ARGS) {
      I, at = i;
      for (int k = 0; k < 20; k++) at = key[at];
      out[i] = at;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = n // 256, block = 256 }, gpu.input("sorted", "int", n, { fill = "i" }),
      gpu.input("key", "int", n, { fill = "random(0, size - 1)" }), gpu.output("out", "int", n, timing), n)
  end,
}
