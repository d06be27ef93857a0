-- expect: exit=1 result=failed finding=launch-failed says=registers
return {
  kernel = [=[
    __global__ void heavy(float *x, int rounds) {
      float a[96];
    #pragma unroll
      for (int k = 0; k < 96; k++) a[k] = x[k] + threadIdx.x;
      for (int r = 0; r < rounds; r++) {
    #pragma unroll
        for (int k = 0; k < 96; k++) a[k] = a[k] * a[(k + 1) % 96] + 1;
      }
      float sum = 0;
    #pragma unroll
      for (int k = 0; k < 96; k++) sum += a[k];
      x[96 + threadIdx.x] = sum;
    }
  ]=],
  host = false,
  program = function(gpu)
    gpu.launch("heavy", { grid = 1, block = 1024 }, gpu.inout("x", "float", 2048, { fill = 0 }), 2)
  end,
}
