"""Times CuPy and Triton on the benchmark's work, and prints a name and a figure on each line.

The argument names the part to run: "edits" or "timers".
"""

import importlib.util
import random
import statistics
import sys
import time

STARTED = time.perf_counter()
SIZE = 1_000_000
ADD = """extern "C" __global__ void add(const int *a, const int *b, int *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i != -%d) sum[i] = a[i] + b[i];
}"""
SPIN = """extern "C" __global__ void spin() {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < 10000);
}"""


def elapsed_ms(work):
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def main():
    import cupy
    import cupyx.profiler
    import numpy

    def events_ms(launch):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        launch()
        stop.record()
        stop.synchronize()
        return cupy.cuda.get_elapsed_time(start, stop)

    buffers = [cupy.asarray(numpy.ones(SIZE, numpy.int32)) for _ in range(3)]

    def edited():
        kernel = cupy.RawKernel(ADD % random.randrange(1, 2**31), "add")
        kernel.compile()
        return lambda: kernel(((SIZE + 255) // 256,), (256,), (*buffers, numpy.int32(SIZE)))

    events_ms(edited())
    print("cupy_start_ms", 1000 * (time.perf_counter() - STARTED))

    def edit_ms():
        return elapsed_ms(lambda: events_ms(edited()))

    def edit_after_a_pause():
        time.sleep(0.1)
        return edit_ms()

    if sys.argv[1:] == ["edits"]:
        print("cupy_edit_ms", statistics.median(edit_ms() for _ in range(11)))
        print("cupy_paused_edit_ms", statistics.median(edit_after_a_pause() for _ in range(11)))
        return

    spinner = cupy.RawKernel(SPIN, "spin")

    def spin():
        spinner((1,), (1,), ())

    print("events_spin_us", 1000 * statistics.median(events_ms(spin) for _ in range(101)))
    print(
        "cupy_spin_us", 1e6 * numpy.median(cupyx.profiler.benchmark(spin, n_repeat=101).gpu_times)
    )
    if importlib.util.find_spec("triton") and importlib.util.find_spec("torch"):
        from triton.testing import do_bench

        add = edited()
        print("do_bench_spin_us", 1000 * do_bench(spin, return_mode="median"))
        print("do_bench_ms", statistics.median(elapsed_ms(lambda: do_bench(add)) for _ in range(5)))


if importlib.util.find_spec("cupy"):
    main()
