return {
  title = "Faster than the memory allows",
  size = 2^18,
  block = 256,
  knobs = { megabytes = knob{ 1, 4, 16, 128, 256 } },
  toggles = { "cache" },
  set = { transfers = false },
  host = false,

  kernel = [=[
    // Each thread reads 64 times, going round the data as often as it must.
    __global__ void read_all(const int4 *data, unsigned count, int *sums, int n) {
      unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
      int sum = 0;
      for (unsigned k = 0; k < 64; k++) {
        int4 four = __ldcg(&data[(i + k * n) & (count - 1)]); // Goes past L1, to L2.
        sum += four.x + four.y + four.z + four.w;
      }
      if (i < n) sums[i] = sum;
    }
  ]=],

  program = function(gpu, p)
    local data = gpu.input("data", "int", p.megabytes * 2^18, { fill = 3 })
    local sums = gpu.output("sums", "int", p.size, { want = 64 * 4 * 3 })
    local shape = { grid = gpu.blocks(p.size, p.block), block = p.block, bytes = 64 * 16 * p.size }
    gpu.launch("read_all", shape, data, p.megabytes * 2^16, sums, p.size)
  end,

  steps = {
    { text = "\"My benchmark reads {kernel.gb_per_s}, on a card whose memory is rated at {device.memory_gb_per_s}. "
        .. "Have I beaten physics?\" To get a steady time, it reads the same 1 MB over and over. The waits are right, "
        .. "and the result is checked.",
      hide = { "findings" }, line = "int4 four =",
      expect = function(m) return m.kernel.gb_per_s > m.device.memory_gb_per_s end },

    { text = "Between the memory and the cores lies a cache, called L2, which keeps the last {device.l2_bytes} that "
        .. "were read. The usual advice is to flush it before each run.",
      set = { cache = "flushed" },
      ask = { "What does the benchmark read then?", "still far too much", "just under the rating" },
      answer = function(m) return m.kernel.gb_per_s > m.device.memory_gb_per_s and 1 or 2 end,
      reveal = "Still {kernel.gb_per_s}. A flush stops one run from feeding the next. But this kernel feeds itself: "
        .. "only its first pass over the data comes from memory, and all the rest from the cache.",
      expect = function(m) return m.kernel.gb_per_s > m.device.memory_gb_per_s end },

    { text = "Make just as many reads, over 256 MB. Now nothing is read twice, so no cache can help, whatever its "
        .. "size. The rate falls to {kernel.gb_per_s}: this is the memory's own speed.",
      set = { cache = "flushed", megabytes = 256 },
      expect = function(m, before)
        return m.kernel.gb_per_s < before.kernel.gb_per_s and m.kernel.gb_per_s < 1.05 * m.device.memory_gb_per_s
      end },

    { text = "The same reads take longer once the data outgrows the cache. A large one serves 1, 4 and 16 MB alike, "
        .. "so those differ by only a little, either way. Both speeds are real, and they answer different questions. "
        .. "Benchmark at the size that your program will meet. And if you can work on one cache-sized piece at a "
        .. "time, do.",
      set = { cache = "flushed", megabytes = 256 }, sweep = "megabytes",
      expect = function(m) return m.kernel.busy_ms > 1.1 * m.sweep.points[1].phases.kernel.busy_ms end },

    { text = "Your turn. You have been asked for the speed of this card's memory, and {kernel.gb_per_s} cannot be it. "
        .. "Change the benchmark until its answer is one that you could report.",
      hide = { "findings" }, before = 1,
      expect = function(m) return m.kernel.gb_per_s > m.device.memory_gb_per_s end,
      goal = function(m)
        return m.settings.megabytes * 2^20 > m.device.l2_bytes and m.kernel.gb_per_s < m.device.memory_gb_per_s
      end,
      solution = { set = { megabytes = 256 } } },
  },
}
