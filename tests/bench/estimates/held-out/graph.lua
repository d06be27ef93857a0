return {
  title = "Sparse work on a graph, with 8 edges to a node on average",
  size = knob{ 2^14, 2^20 },
  knobs = { variant = knob{ "pull", "four_lanes", "push", "frontier", "features" } },
  host = false,
  kernel = [=[
    #define ARGS const int *start, const int *to, const float *x, float *y, int n
    __global__ void pull(ARGS) {
      int node = blockIdx.x * blockDim.x + threadIdx.x;
      float sum = 0;
      for (int k = start[node]; k < start[node + 1]; k++) sum += x[to[k]];
      y[node] = 0.15f + 0.85f * sum;
    }
    __global__ void four_lanes(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, node = i / 4;
      float sum = 0;
      for (int k = start[node] + i % 4; k < start[node + 1]; k += 4) sum += x[to[k]];
      sum += __shfl_down_sync(~0u, sum, 2);
      sum += __shfl_down_sync(~0u, sum, 1);
      if (i % 4 == 0) y[node] = 0.15f + 0.85f * sum;
    }
    __global__ void push(ARGS) {
      int node = blockIdx.x * blockDim.x + threadIdx.x;
      for (int k = start[node]; k < start[node + 1]; k++) atomicAdd(&y[to[k]], x[node]);
    }
    __global__ void frontier(ARGS) {
      int node = blockIdx.x * blockDim.x + threadIdx.x;
      if (x[node] > 0.1f) return;
      for (int k = start[node]; k < start[node + 1]; k++)
        if (x[to[k]] > 0.5f) atomicMax((int *)&y[to[k]], node);
    }
    // Each node has 32 features, and only a 32nd of the nodes take part.
    __global__ void features(ARGS) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, node = i / 32;
      float sum = 0;
      for (int k = start[node]; k < start[node + 1]; k++) sum += x[to[k] / 32 * 32 + i % 32];
      y[i] = sum;
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    timing.fill = 0
    gpu.launch(p.variant, { grid = (p.variant == "four_lanes" and 4 * n or n) // 128, block = 128 },
      gpu.input("start", "int", n + 1, { fill = "8 * i + random(0, 7)" }),
      gpu.input("to", "int", 8 * n + 8, { fill = "random(0, size - 1)" }),
      gpu.input("x", "float", n), gpu.inout("y", "float", n, timing), n)
  end,
}
