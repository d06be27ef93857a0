-- expect: exit=0 finding=register-spill
return {
  size = 4096,
  host = false,
  kernel = [=[
    __global__ void __launch_bounds__(1024) crowd(const float *in, float *out, int n) {
      float held[96];
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      #pragma unroll
      for (int k = 0; k < 96; k++) held[k] = in[(i + k) % n];
      for (int round = 0; round < n / 1024; round++) {
        #pragma unroll
        for (int k = 0; k < 96; k++) held[k] = held[k] * held[(k + 37) % 96] + 0.25f;
      }
      float sum = 0;
      #pragma unroll
      for (int k = 0; k < 96; k++) sum += held[k];
      out[i] = sum;
    }
  ]=],
}
