-- expect: exit=0 finding=double-math line=10
return {
  host = false,
  kernel = [=[
    __global__ void fade(float *out) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float x = i % 7 + 0.5;
      for (int r = 0; r < 20; r++) {
        x = x * 0.5f + 1;
        x = exp(-0.25 * x);
      }
      out[i] = x;
    }
  ]=],
  program = function(gpu)
    gpu.launch("fade", { grid = 1024, block = 256 }, gpu.output("out", "float", 2^18))
  end,
}
