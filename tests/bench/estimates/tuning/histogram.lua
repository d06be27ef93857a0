return {
  title = "A histogram",
  size = knob{ 2^16, 2^23 },
  knobs = { variant = knob{ "global_256", "global_4", "global_65536", "shared_256", "shared_4", "shared_floats" } },
  host = false,
  kernel = [=[
    __global__ void in_global(const int *in, int *bins, int n) {
      atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x]], 1);
    }
    template <class T> __global__ void in_shared(const int *in, int *bins, int n) {
      __shared__ T own[256];
      own[threadIdx.x] = 0;
      __syncthreads();
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i]], T(1));
      __syncthreads();
      atomicAdd(&bins[threadIdx.x], (int)own[threadIdx.x]);
    }
  ]=],
  program = function(gpu, p)
    local n, timing = p.size, { unchecked = "only its time matters" }
    local count, global = tonumber(p.variant:match("%d+")) or 256, p.variant:find("global")
    local shared = p.variant == "shared_floats" and "in_shared<float>" or "in_shared<int>"
    timing.fill = 0
    gpu.launch(global and "in_global" or shared, { grid = global and n // 256 or n // 4096, block = 256 },
      gpu.input("in", "int", n, { fill = "random(0, " .. count - 1 .. ")" }),
        gpu.inout("bins", "int", 65536, timing), n)
  end,
}
