return {
  title = "Where does the time go?",
  size = knob{ 1000, 10000, 100000, 1000000, 10000000, default = 1000000 },
  block = 256,
  knobs = { variant = knob{ "copied", "generated" } },
  toggles = { "launch" },

  kernel = [=[
    __global__ void add(const int *a, const int *b, int *sum, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) sum[i] = a[i] + b[i];
    }

    // Each thread works its two inputs out from its own index.
    __global__ void add_generated(int *sum, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) sum[i] = i + 2 * i;
    }
  ]=],

  host = [=[
    void add(const int *a, const int *b, int *sum, int n) {
      for (int i = 0; i < n; i++) sum[i] = a[i] + b[i];
    }

    void add_generated(int *sum, int n) {
      for (int i = 0; i < n; i++) sum[i] = i + 2 * i;
    }
  ]=],

  program = function(gpu, p)
    local shape = { grid = gpu.blocks(p.size, p.block), block = p.block, bytes = 4 * p.size }
    if p.variant == "copied" then
      local a, b = gpu.input("a", "int", p.size), gpu.input("b", "int", p.size)
      local sum = gpu.output("sum", "int", p.size)
      shape.bytes = 12 * p.size
      gpu.host("add", a, b, sum, p.size)
      gpu.launch("add", shape, a, b, sum, p.size)
    else
      local sum = gpu.output("sum", "int", p.size)
      gpu.host("add_generated", sum, p.size)
      gpu.launch("add_generated", shape, sum, p.size)
    end
  end,

  steps = {
    { text = "\"I add {size} pairs of ints. Why is my GPU slower than my CPU?\" The CPU, or host, takes "
        .. "{host.stopwatch_ms}. The GPU's function, its kernel, takes only {kernel.stopwatch_ms}. Yet the whole GPU "
        .. "route takes {total.stopwatch_ms}. Press → to look for the missing time.",
      line = "sum[i] = a[i] + b[i]",
      expect = function(m)
        return m.kernel.stopwatch_ms < m.host.stopwatch_ms and m.total.stopwatch_ms > m.host.stopwatch_ms
      end },

    { text = "The GPU has its own memory. The inputs must be copied in, and the sums copied out. Suppose that we "
        .. "leave the kernel out, and only copy.",
      set = { launch = false }, result = "unchecked",
      ask = { "How much faster is the GPU route with no kernel?", "hardly at all", "about twice", "over 10 times" },
      -- The kernel's share of one run decides, since two runs' copies can differ by far more than it.
      answer = function(_, before)
        local gain = before.total.stopwatch_ms / (before.total.stopwatch_ms - before.kernel.stopwatch_ms)
        return gain < 1.5 and 1 or gain < 10 and 2 or 3
      end,
      reveal = "The kernel was only {before.kernel.stopwatch_ms} of {before.total.stopwatch_ms}. Without it the route "
        .. "takes {total.stopwatch_ms}, and copies wander from run to run. The time is in the copies, so no tuning "
        .. "of the kernel could win it back.",
      expect = function(m, before)
        local kernel = before.kernel.stopwatch_ms
        return kernel < 0.2 * before.total.stopwatch_ms and kernel < 0.2 * m.total.stopwatch_ms
      end },

    { text = "So copy less. A kernel runs in many threads at once, and each has its own number, i. Here the inputs "
        .. "follow a rule, so each thread works its own out from i. The copy in goes, and the route falls to "
        .. "{total.stopwatch_ms}. The shaded bars show where things stood.",
      set = { variant = "generated" }, before = 1, line = "sum[i] = i + 2 * i",
      expect = function(m, before)
        return not m.copy_in and m.total.stopwatch_ms < 0.8 * before.total.stopwatch_ms
      end },

    { text = "Real data follows no rule, so go back to copying it. People say that GPUs need big problems. Let us "
        .. "make the lists ten times as long.",
      set = { size = 10000000 }, before = 1,
      ask = { "Does the GPU route win now?", "yes, by far", "no, or barely" },
      answer = function(m) return m.total.stopwatch_ms < m.host.stopwatch_ms / 2 and 1 or 2 end,
      reveal = "The copies grow as fast as the work does: the route takes {total.stopwatch_ms} and the host "
        .. "{host.stopwatch_ms}. From ordinary memory, one addition is too little to repay moving 12 bytes. There are "
        .. "two ways out.",
      expect = function(m) return m.total.stopwatch_ms > m.host.stopwatch_ms / 2 and m.found["copies-dominate"] end },

    { text = "The first is to keep data on the GPU: copy it in once, and run many kernels on it. With transfers off "
        .. "the route takes {total.stopwatch_ms}, {host.stopwatch_ms / total.stopwatch_ms} as fast as the host. Press "
        .. "t to switch them on and off.",
      set = { size = 10000000, transfers = false }, hide = { "kernel" },
      expect = function(m) return m.total.stopwatch_ms < m.host.stopwatch_ms / 2 end },

    { text = "The second is to copy faster. cudaMallocHost gives pinned memory, which the GPU can fetch from "
        .. "directly. With the same copies the route takes {total.stopwatch_ms}, and now it beats the host. Press p "
        .. "to compare.",
      set = { size = 10000000, pinned = true }, before = 4, line = "cudaMallocHost",
      card = { "a bus of 20 GB/s or more", function(card) return card.bus_gb_per_s >= 20 end },
      expect = function(m) return m.total.stopwatch_ms < m.host.stopwatch_ms end },

    { text = "Your turn. With only {size} pairs the host wins even with no copies, since merely starting a kernel "
        .. "takes microseconds. Press + to lengthen the lists, until the GPU route is the faster.",
      set = { size = 1000, transfers = false }, before = 5,
      expect = function(m) return m.host.stopwatch_ms < m.total.stopwatch_ms end,
      goal = function(m) return m.total.stopwatch_ms < m.host.stopwatch_ms end,
      solution = { set = { size = 1000000 } } },
  },
}
