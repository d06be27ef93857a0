// The simulator's speed and memory, beside Oclgrind's.
#include "bench/bench.h"

#include <math.h>

enum { MILLION = 1 << 20, REPEATS = 5 };

static const char *simulate(const char *kernel, int ints, const char *mode, const char *threads,
                            const char *blocks) {
    Outcome outcome = RUN(in_build("tests/sim/warpwatch-simulate"), kernel, text_of("%d", ints),
                          mode, threads, blocks);
    assert_outcome(outcome, 0, "launch_ms");
    return outcome.out;
}

static double figure(const char *output, const char *name) {
    return g_ascii_strtod(capture(output, text_of("^%s (\\S+)", name)), NULL);
}

static double median_ms(const char *kernel, int ints, const char *mode) {
    Series times = {0};
    for (int i = 0; i < REPEATS; i++)
        series_add(&times, figure(simulate(kernel, ints, mode, "0", NULL), "launch_ms"));
    return series_median(times);
}

// It takes many seconds, so it runs once.
static double oclgrind_ms(const char *kernel) {
    if (!keep(g_find_program_in_path("oclgrind-kernel"))) return NAN;
    int bytes = MILLION * sizeof(int);
    write_file("simulator.cl", read_file(in_source("tests/bench/simulator.cl")));
    write_file("launch.sim", text_of("simulator.cl\n%s\n%d 1 1\n256 1 1\n<size=%d range=0:1:%d>\n"
                                     "<size=%d noinit>\n<size=%d fill=0>\n<size=4> %d\n",
                                     kernel, MILLION, bytes, MILLION - 1, bytes, bytes, MILLION));
    gint64 start_ns = clock_ns();
    Outcome outcome = RUN("oclgrind-kernel", "--data-races", "--uninitialized", "launch.sim");
    double elapsed_ms = clock_ms_since(start_ns);
    assert_outcome(outcome, 0, "");
    assert_lacks(outcome.all, "rror|nvalid");
    return elapsed_ms;
}

static void report_against_oclgrind(const char *kernel, const char *what) {
    double peer_ms = oclgrind_ms(kernel);
    report_peer(text_of("Oclgrind: %s", what), peer_ms, "ms");
    report(text_of("Simulator: %s, all hazards", what), median_ms(kernel, MILLION, "hazards"),
           peer_ms / 100, "ms", "1/100 of Oclgrind");
}

static void report_rate(const char *kernel, const char *counted, const char *what,
                        double millions) {
    Series each_ns = {0};
    for (int i = 0; i < REPEATS; i++) {
        const char *output = simulate(kernel, 1 << 16, "counts", "1", NULL);
        series_add(&each_ns, 1e6 * figure(output, "cpu_ms") / figure(output, counted));
    }
    report(what, series_median(each_ns), 1000 / millions, "ns",
           text_of("%.0fM a second", millions));
}

static void report_growth(const char *kernel, int buffers) {
    const char *small = simulate(kernel, MILLION, "hazards", "0", NULL);
    const char *large = simulate(kernel, 10 * MILLION, "hazards", "0", NULL);
    double buffers_mb = 4.0 * buffers;
    report(text_of("Peak memory of %s over its buffers, 1M", kernel),
           figure(small, "peak_mb") / buffers_mb, 6, "times", "");
    report(text_of("Peak memory of %s over its buffers, 10M", kernel),
           figure(large, "peak_mb") / (10 * buffers_mb), 6, "times", "");
    // On one thread, since a short run may be over before a second has found a core of its own.
    Series ratios = {0};
    for (int i = 0; i < REPEATS; i++) {
        double small_ms = figure(simulate(kernel, MILLION, "hazards", "1", NULL), "cpu_ms");
        double large_ms = figure(simulate(kernel, 10 * MILLION, "hazards", "1", NULL), "cpu_ms");
        series_add(&ratios, large_ms / small_ms);
    }
    report(text_of("CPU time of %s at ten times the size", kernel), series_median(ratios), 12,
           "times", "linear, within a fifth");
}

void bench_simulator(void) {
    if (!g_file_test(in_build("tests/sim/warpwatch-simulate"), G_FILE_TEST_EXISTS)) {
        report_peer("The simulator needs NVRTC", NAN, "");
        return;
    }
    report_against_oclgrind("add", "add 1M ints");
    report_against_oclgrind("tree_sum", "a 1M tree sum");
    report("A 1M tree sum's result alone", median_ms("tree_sum", MILLION, "plain"), 470, "ms", "");
    report_rate("arithmetic", "instructions", "A warp's arithmetic instruction, counted", 100);
    report_rate("memory", "requests", "A warp's memory request and its indexing, counted", 15);
    const char *product = simulate("product", 8192 * 8192, "counts", "0", "12");
    report("An 8192³ product's counts from 12 blocks, with compiling and filling",
           figure(product, "compile_ms") + figure(product, "fill_ms") +
               figure(product, "launch_ms"),
           2000, "ms", "");
    report_growth("add", 3);
    report_growth("in_place", 2);
}
