return {
  title = "A sparse matrix times a vector, with 16 entries to a row on average",
  size = knob{ 2^13, 2^19 },
  knobs = { variant = knob{ "row_each", "warp_each", "banded", "padded" } },
  host = false,
  kernel = [=[
    #define ARGS const int *start, const int *column, const float *value, const float *x, float *y, int n
    __global__ void row_each(ARGS) {
      int row = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[column[k]];
      y[row] = sum;
    }
    __global__ void warp_each(ARGS) {
      int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
      float sum = 0;
      for (int k = start[row] + lane; k < start[row + 1]; k += 32) sum += value[k] * x[column[k]];
      for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
      if (lane == 0) y[row] = sum;
    }
    __global__ void padded(ARGS) {
      int row = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < 16; k++) sum += value[k * n + row] * x[column[k * n + row]];
      y[row] = sum;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local banded = p.variant == "banded"
    gpu.launch(banded and "row_each" or p.variant,
      { grid = p.variant == "warp_each" and n // 8 or n // 256, block = 256 },
      gpu.input("start", "int", n + 1, { fill = "16 * i + random(0, 12)" }),
      gpu.input("column", "int", 16 * n + 16,
        { fill = banded and "(i / 16 + i % 16) % size" or "random(0, size - 1)" }),
      gpu.input("value", "float", 16 * n + 16), gpu.input("x", "float", n), gpu.output("y", "float", n, timing), n)
  end,
}
