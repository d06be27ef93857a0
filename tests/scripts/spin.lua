-- gpu: exit=0 result=unchecked finding=gpu-underfilled
-- A kernel of a known length, by the GPU's own nanosecond clock.
return {
  knobs = { microseconds = knob{ 10, 100, 1000 } },
  host = false,
  kernel = [=[
    __device__ unsigned long long now() {
      unsigned long long time;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
      return time;
    }
    __global__ void spin(unsigned long long nanoseconds) {
      for (unsigned long long start = now(); now() - start < nanoseconds;) {}
    }
  ]=],
  program = function(gpu, p) gpu.launch("spin", { grid = 1, block = 1 }, 1000 * p.microseconds) end,
}
