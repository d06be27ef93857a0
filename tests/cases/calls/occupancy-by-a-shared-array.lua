-- expect: exit=0 finding=gpu-underfilled line=6
return {
  host = false,
  kernel = [=[
    __global__ void twice(const float *in, float *out) {
      __shared__ float tile[12000];
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      tile[threadIdx.x] = in[i];
      __syncthreads();
      out[i] = 2 * tile[threadIdx.x ^ 1];
    }
  ]=],
  program = function(gpu)
    local input, out = gpu.input("in", "float", 2^22), gpu.output("out", "float", 2^22)
    gpu.launch("twice", { grid = 2^22 // 64, block = 64 }, input, out)
  end,
}
