-- expect: exit=0 result=ok
-- Twelve lanes of each warp leave before the others shuffle and vote.
return {
  kernel = [=[
    __global__ void mix(unsigned *out, int *most, unsigned long long *count) {
      int lane = threadIdx.x % 32, i = blockIdx.x * blockDim.x + threadIdx.x;
      unsigned mask = __ballot_sync(~0u, lane < 20);
      out[i] = 0;
      if (lane >= 20) return;
      unsigned partner = __shfl_xor_sync(mask, lane, 1), odd = __ballot_sync(mask, lane & 1);
      out[i] = partner + 100 * __popc(odd) + 10000 * __all_sync(mask, lane < 20) + __clz(1) + __shfl_sync(mask, lane, 5);
      atomicMax(most, i);
      atomicAdd(count, 1ull);
    }
  ]=],
  program = function(gpu)
    local out = gpu.output("out", "unsigned", 192, { want = "i % 32 < 20 ? (i % 32 ^ 1) + 11036 : 0" })
    local most = gpu.output("most", "int", 1, { fill = 0, want = 179 })
    local count = gpu.output("count", "unsigned long long", 1, { fill = 0, want = 120 })
    gpu.launch("mix", { grid = 2, block = 96 }, out, most, count)
  end,
}
