return {
  title = "Stencils in three dimensions",
  size = knob{ 64, 256 },
  knobs = { variant = knob{ "seven", "marching", "twenty_seven", "z_first" } },
  host = false,
  kernel = [=[
    #define AT(x, y, z) in[((z) * n + (y)) * n + (x)]
    __device__ bool on_face(int v, int n) { return v == 0 || v == n - 1; }
    __device__ void seven_at(const float *in, float *out, int n, int x, int y, int z) {
      if (on_face(x, n) || on_face(y, n) || on_face(z, n)) return;
      out[(z * n + y) * n + x] = 0.4f * AT(x, y, z) + 0.1f * (AT(x - 1, y, z) + AT(x + 1, y, z) + AT(x, y - 1, z) +
                                                              AT(x, y + 1, z) + AT(x, y, z - 1) + AT(x, y, z + 1));
    }
    #define PLACE blockIdx.x * 8 + threadIdx.x, blockIdx.y * 8 + threadIdx.y, blockIdx.z * 8 + threadIdx.z
    __global__ void seven(const float *in, float *out, int n) { seven_at(in, out, n, PLACE); }
    __global__ void z_first(const float *in, float *out, int n) {
      int3 at = make_int3(PLACE);
      seven_at(in, out, n, at.z, at.y, at.x);
    }
    __global__ void twenty_seven(const float *in, float *out, int n) {
      int3 at = make_int3(PLACE);
      if (on_face(at.x, n) || on_face(at.y, n) || on_face(at.z, n)) return;
      float sum = 0;
      for (int k = 0; k < 27; k++) sum += AT(at.x + k % 3 - 1, at.y + k / 3 % 3 - 1, at.z + k / 9 - 1);
      out[(at.z * n + at.y) * n + at.x] = sum / 27;
    }
    __global__ void marching(const float *in, float *out, int n) {
      int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
      if (on_face(x, n) || on_face(y, n)) return;
      float below = AT(x, y, 0), here = AT(x, y, 1);
      for (int z = 1; z < n - 1; z++) {
        float above = AT(x, y, z + 1);
        out[(z * n + y) * n + x] =
            0.4f * here + 0.1f * (AT(x - 1, y, z) + AT(x + 1, y, z) + AT(x, y - 1, z) +
              AT(x, y + 1, z) + below + above);
        below = here, here = above;
      }
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shape = p.variant == "marching" and { grid = { n // 32, n // 4 }, block = { 32, 4 } }
      or { grid = { n // 8, n // 8, n // 8 }, block = { 8, 8, 8 } }
    gpu.launch(p.variant, shape, gpu.input("in", "float", n * n * n), gpu.output("out", "float", n * n * n, timing), n)
  end,
}
