return {
  title = "Small sorts and tables in each thread",
  size = knob{ 256, 2048 },
  knobs = { variant = knob{ "median", "network", "life", "table_lookup" } },
  host = false,
  kernel = [=[
    #define ARGS const int *in, int *out, int n
    #define XY int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y
    #define NEAR(k, side) in[(y + (k) / side + n - side / 2) % n * n + (x + (k) % side + n - side / 2) % n]
    __global__ void median(ARGS) {
      XY, v[25];
      for (int k = 0; k < 25; k++) {
        int value = NEAR(k, 5), j = k;
        for (; j > 0 && v[j - 1] > value; j--) v[j] = v[j - 1];
        v[j] = value;
      }
      out[y * n + x] = v[12];
    }
    __global__ void network(ARGS) {
      XY, v[9];
      for (int k = 0; k < 9; k++) v[k] = NEAR(k, 3);
      for (int a = 0; a < 5; a++)
        for (int b = a + 1; b < 9; b++) { int low = min(v[a], v[b]); v[b] = max(v[a], v[b]); v[a] = low; }
      out[y * n + x] = v[4];
    }
    __global__ void life(ARGS) {
      XY, alive = 0;
      for (int k = 0; k < 9; k++) alive += NEAR(k, 3) & 1;
      out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x] & 1);
    }
    __global__ void table_lookup(ARGS) {
      XY, v = in[y * n + x];
      for (int k = 0; k < 16; k++) v = in[(v * 16 + k) % 4096];
      out[y * n + x] = v;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    gpu.launch(p.variant, { grid = { n // 16, n // 16 }, block = { 16, 16 } },
      gpu.input("in", "int", n * n, { fill = "random(0, 255)" }), gpu.output("out", "int", n * n, timing), n)
  end,
}
