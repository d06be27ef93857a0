return {
  title = "The array that left the registers",
  size = 2^18,
  block = 256,
  knobs = { variant = knob{ "indexed", "compared" } },
  set = { transfers = false },

  kernel = [=[
    #define ROLLS 256

    __host__ __device__ inline unsigned next(unsigned x) { return (x ^ (x >> 15)) * 2654435761u + 1; }

    // Each thread rolls a die of 8 faces, and finds how often its commonest face came up.
    __global__ void indexed(int *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, counts[8] = {}, most = 0;
      unsigned x = i % 256;
      #pragma unroll 4
      for (int r = 0; r < ROLLS; r++) {
        x = next(x);
        counts[x >> 29]++;
      }
      for (int face = 0; face < 8; face++) most = max(most, counts[face]);
      if (i < n) out[i] = most;
    }

    __global__ void compared(int *out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, counts[8] = {}, most = 0;
      unsigned x = i % 256;
      #pragma unroll 4
      for (int r = 0; r < ROLLS; r++) {
        x = next(x);
        for (int face = 0; face < 8; face++) counts[face] += x >> 29 == face;
      }
      for (int face = 0; face < 8; face++) most = max(most, counts[face]);
      if (i < n) out[i] = most;
    }
  ]=],

  host = [=[
    // The answers repeat, so only the first 256 are worked out.
    void answers(int *out, int n) {
      for (int i = 0; i < n; i++) {
        int counts[8] = {}, most = 0;
        unsigned x = i;
        for (int r = 0; i < 256 && r < ROLLS; r++) counts[(x = next(x)) >> 29]++;
        for (int count : counts) most = count > most ? count : most;
        out[i] = i < 256 ? most : out[i - 256];
      }
    }
  ]=],

  program = function(gpu, p)
    local out = gpu.output("out", "int", p.size)
    gpu.reference("answers", out, p.size)
    gpu.launch(p.variant, { grid = gpu.blocks(p.size, p.block), block = p.block }, out, p.size)
  end,

  steps = {
    { text = "\"My kernel reads no memory at all. Why does the profiler say that it waits for memory?\" Each thread "
        .. "rolls a die 256 times, and tallies the faces in an array of 8 ints of its own. That takes "
        .. "{kernel.stopwatch_ms}.",
      hide = { "findings" }, line = "counts[x >> 29]++",
      expect = function(m) return m.counts.global_load.requests == 0 end },

    { text = "Registers have names, not addresses, so no instruction can pick one by a number that it has just "
        .. "computed. The compiler puts such an array in local memory. It is private to the thread, but goes through "
        .. "the same caches as global memory.",
      view = "warp", line = "counts[x >> 29]++",
      expect = function(m) return m.found["local-memory"] and m.counts.local_store.requests > 0 end },

    { text = "In place of that one increment, compare the roll with each of the 8 faces, and add 0 or 1 to every "
        .. "count. That is eight times the additions.",
      set = { variant = "compared" }, line = "counts[face] +=",
      ask = { "How does the time change?", "it gets longer", "it stays about the same", "it gets shorter" },
      answer = function(m, before)
        local cost = m.kernel.busy_ms / before.kernel.busy_ms
        return cost > 1.2 and 1 or cost >= 1 / 1.2 and 2 or 3
      end,
      reveal = "It is {before.kernel.stopwatch_ms / kernel.stopwatch_ms} as fast. The compiler unrolls the little "
        .. "loop, so every index is a constant, and each count gets a register. For an array too long for that, use "
        .. "shared memory.",
      expect = function(m, before)
        return m.kernel.busy_ms < before.kernel.busy_ms / 1.2 and m.counts.local_load.requests == 0
      end },

    { text = "The machine code shows the difference. LDL and STL load and store local memory, and only indexed has "
        .. "them. An array is safe in registers only while the compiler can work out every index by itself.",
      set = { variant = "compared" }, view = "assembly", before = 1,
      expect = function(m, before)
        return before.counts.local_load.requests > 0 and m.counts.local_load.requests == 0
      end },

    { text = "Your turn. Press e, and rewrite this line so that indexed uses no local memory.",
      set = { size = 2^14 }, view = "warp", line = "counts[x >> 29]++",
      expect = function(m) return m.found["local-memory"] end,
      goal = function(m) return m.settings.variant == "indexed" and m.counts.local_load.requests == 0 end,
      solution = { edit = { "counts[x >> 29]++;", "for (int f = 0; f < 8; f++) counts[f] += x >> 29 == f;" } } },
  },
}
