return {
  title = "A product of halves on the tensor cores",
  size = knob{ 256, 2048 },
  knobs = { variant = knob{ "direct", "four_tiles", "staged" } },
  host = false,
  kernel = [=[
    #include <mma.h>
    using namespace nvcuda::wmma;
    typedef fragment<matrix_a, 16, 16, 16, half, row_major> Left;
    typedef fragment<matrix_b, 16, 16, 16, half, row_major> Right;
    typedef fragment<accumulator, 16, 16, 16, float> Sum;
    #define ARGS const half *a, const half *b, float *c, int n
    template <int T, bool STAGED> __device__ void multiply(ARGS) {
      __shared__ __align__(32) half s[64][40], t[32][72];
      int warp = threadIdx.x / 32, y = warp / 2 * 16 * T, x = warp % 2 * 16 * T;
      int top = blockIdx.y * 32 * T, left = blockIdx.x * 32 * T;
      Left l[T]; Right r[T]; Sum sum[T][T];
      for (int i = 0; i < T * T; i++) fill_fragment(sum[i / T][i % T], 0);
      for (int first = 0; first < n; first += 32) {
        if (STAGED) {
          __syncthreads();
          for (int i = threadIdx.x; i < 256; i += 128) {
            *(uint4 *)&s[i / 4][i % 4 * 8] = *(const uint4 *)&a[(top + i / 4) * n + first + i % 4 * 8];
            *(uint4 *)&t[i / 8][i % 8 * 8] = *(const uint4 *)&b[(first + i / 8) * n + left + i % 8 * 8];
          }
          __syncthreads();
        }
        for (int k = 0; k < 32; k += 16) {
          for (int i = 0; i < T; i++) {
            if (STAGED) load_matrix_sync(l[i], &s[y + 16 * i][k], 40), load_matrix_sync(r[i], &t[k][x + 16 * i], 72);
            if (!STAGED) load_matrix_sync(l[i], a + (top + y + 16 * i) * n + first + k, n);
            if (!STAGED) load_matrix_sync(r[i], b + (first + k) * n + left + x + 16 * i, n);
          }
          for (int i = 0; i < T * T; i++) mma_sync(sum[i / T][i % T], l[i / T], r[i % T], sum[i / T][i % T]);
        }
      }
      for (int i = 0; i < T * T; i++)
        store_matrix_sync(c + (top + y + i / T * 16) * n + left + x + i % T * 16, sum[i / T][i % T], n, mem_row_major);
    }
    __global__ void direct(ARGS) { multiply<1, false>(a, b, c, n); }
    __global__ void four_tiles(ARGS) { multiply<2, false>(a, b, c, n); }
    __global__ void staged(ARGS) { multiply<2, true>(a, b, c, n); }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local side = n // (p.variant == "direct" and 32 or 64)
    gpu.launch(p.variant, { grid = { side, side }, block = 128 }, gpu.input("a", "half", n * n),
      gpu.input("b", "half", n * n), gpu.output("c", "float", n * n, timing), n)
  end,
}
