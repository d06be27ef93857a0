return {
  title = "Tensor cores, and halves without them",
  size = knob{ 512, 1536 },
  knobs = { variant = knob{ "warp_each", "unpadded", "repeated", "half_pairs" } },
  host = false,
  kernel = [=[
    #include <mma.h>
    using namespace nvcuda::wmma;
    #define ARGS const half *a, const half *b, float *c, int n
    #define START                                                  \
      fragment<matrix_a, 16, 16, 16, half, row_major> l;           \
      fragment<matrix_b, 16, 16, 16, half, col_major> r;           \
      fragment<accumulator, 16, 16, 16, float> sum;                \
      fill_fragment(sum, 0);                                       \
      int row = (blockIdx.y * 4 + threadIdx.y) * 16, column = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
    #define END store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
    __global__ void warp_each(ARGS) {
      START
      for (int k = 0; k < n; k += 16) {
        load_matrix_sync(l, a + row * n + k, n);
        load_matrix_sync(r, b + column * n + k, n);
        mma_sync(sum, l, r, sum);
      }
      END
    }
    __global__ void unpadded(ARGS) {
      __shared__ __align__(32) half s[64][64], t[64][64];
      START
      int i = threadIdx.y * 128 + threadIdx.x;
      for (int first = 0; first < n; first += 64) {
        *(uint4 *)&s[i / 8][i % 8 * 8] = *(const uint4 *)&a[(blockIdx.y * 64 + i / 8) * n + first + i % 8 * 8];
        *(uint4 *)&t[i / 8][i % 8 * 8] = *(const uint4 *)&b[(blockIdx.x * 64 + i / 8) * n + first + i % 8 * 8];
        __syncthreads();
        for (int k = 0; k < 64; k += 16) {
          load_matrix_sync(l, &s[row % 64][k], 64);
          load_matrix_sync(r, &t[column % 64][k], 64);
          mma_sync(sum, l, r, sum);
        }
        __syncthreads();
      }
      END
    }
    __global__ void repeated(ARGS) {
      START
      load_matrix_sync(l, a + row * n, n);
      load_matrix_sync(r, b + column * n, n);
      for (int k = 0; k < n; k += 16) mma_sync(sum, l, r, sum);
      END
    }
    __global__ void half_pairs(ARGS) {
      int row = blockIdx.y * 8 + threadIdx.y, pair = blockIdx.x * 32 + threadIdx.x;
      half2 sum = __float2half2_rn(0);
      for (int k = 0; k < n; k++) sum = __hfma2(__half2half2(a[row * n + k]), ((const half2 *)(b + k * n))[pair], sum);
      ((float2 *)(c + row * n))[pair] = __half22float2(sum);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local shape = p.variant == "half_pairs" and { grid = { n // 64, n // 8 }, block = { 32, 8 } }
      or { grid = { n // 64, n // 64 }, block = { 128, 4 } }
    gpu.launch(p.variant, shape, gpu.input("a", "half", n * n), gpu.input("b", "half", n * n),
      gpu.output("c", "float", n * n, timing), n)
  end,
}
