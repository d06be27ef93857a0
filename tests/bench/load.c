// What warpwatch costs: with a class on one GPU, at rest, and with more data.
#include "bench/bench.h"
#include "model/products.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { STUDENTS = 30, FIRST_ACCOUNT = 42000 };

static double kernel_us(const Screen *screen) {
    const char *figure = capture(screen->text, "^ kernel \\D*([\\d.]+ .s)");
    return figure ? g_ascii_strtod(figure, NULL) * (strstr(figure, "ms") ? 1000 : 1) : NAN;
}

// Returns the longest that any screen took to match.
static double wait_for_all(Screen **screens, int count, gint64 start_ns, const char *pattern) {
    double longest_ms = 0;
    bool done[STUDENTS] = {false};
    for (int left = count; left > 0; g_usleep(2000)) {
        for (int i = 0; i < count; i++) {
            screen_read(screens[i], 0);
            if (clock_ms_since(start_ns) > 90000) assert_says(screens[i]->text, pattern);
            if (done[i] || !says(screens[i]->text, pattern)) continue;
            done[i] = true;
            longest_ms = clock_ms_since(start_ns);
            left--;
        }
    }
    return longest_ms;
}

// Everyone presses s at the same moment, six times. Adds the kernel's stopwatch at each return to
// the first settings.
static double hold_class(int count, Series *kernels) {
    Screen *screens[STUDENTS];
    double slowest_ms = 0;
    for (int i = 0; i < count; i++) {
        const char *home = text_of("%s/%d-%d", g_getenv("WARPWATCH_TEST_HOME"), count, i);
        g_assert_cmpint(g_mkdir(home, 0777) | g_chmod(home, 0777), ==, 0);
        g_setenv("XDG_STATE_HOME", home, true);
        g_setenv("XDG_CACHE_HOME", home, true);
        screens[i] = screen_start(80, 24, getuid() ? 0 : FIRST_ACCOUNT + (unsigned)i,
                                  (const char *const[]){in_build("warpwatch"), "vector-add", NULL});
    }
    wait_for_all(screens, count, clock_ns(), "results match(?s:.*)" SETTLED);
    for (int round = 0; round < 6; round++) {
        const char *footer = round % 2 ? "(?s:.*)sync ON" : "(?s:.*)sync OFF";
        gint64 start = clock_ns();
        for (int i = 0; i < count; i++) screen_type(screens[i], "s");
        slowest_ms = fmax(slowest_ms,
                          wait_for_all(screens, count, start, text_of("%s%s", NEW_BARS, footer)));
        wait_for_all(screens, count, start, text_of("%s%s", SETTLED, footer));
        for (int i = 0; i < count && round % 2; i++) series_add(&kernels[i], kernel_us(screens[i]));
    }
    for (int i = 0; i < count; i++) screen_type(screens[i], "q");
    for (int i = 0; i < count; i++) {
        g_assert_cmpint(screen_end(screens[i], ""), ==, 0);
        screen_free(screens[i]);
    }
    return slowest_ms;
}

void bench_class(void) {
    Series lone = {0}, kernels[STUDENTS] = {0}, medians = {0};
    g_assert_cmpint(g_chmod(".", 0755), ==, 0);
    for (int i = 0; i < 3; i++) {
        hold_class(1, &lone);
        g_assert_cmpint(g_rename("1-0", text_of("done-%d", i)), ==, 0);
    }
    double slowest_ms = hold_class(STUDENTS, kernels), alone_us = series_median(lone),
           furthest_us = 0;
    for (int i = 0; i < STUDENTS; i++) {
        series_add(&medians, series_median(kernels[i]));
        furthest_us = fmax(furthest_us, fabs(series_median(kernels[i]) - alone_us));
    }
    const char *who = getuid() ? "30 users of one account" : "30 accounts";
    report_peer("Kernel stopwatch of a lone user", alone_us, "µs");
    report_peer(text_of("%s: the median kernel stopwatch", who), series_median(medians), "µs");
    report(text_of("%s: the kernel stopwatch furthest from a lone user's", who), furthest_us,
           fmax(0.1 * alone_us, 3), "µs", "");
    report(text_of("%s: the longest wait from a toggle to first bars", who), slowest_ms, 2000, "ms",
           "");
}

static double status_mb(GPid pid, const char *field) {
    const char *kb =
        capture(read_file(text_of("/proc/%d/status", pid)), text_of("^%s:\\s*(\\d+)", field));
    return kb ? g_ascii_strtod(kb, NULL) / 1024 : 0;
}

static double cpu_seconds(void) {
    g_autoptr(GArray) processes = own_processes("^warpwatch");
    double ticks = 0;
    for (guint i = 0; i < processes->len; i++) {
        g_auto(GStrv) fields = g_strsplit(
            read_file(text_of("/proc/%d/stat", g_array_index(processes, GPid, i))), " ", -1);
        ticks += g_ascii_strtod(fields[13], NULL) + g_ascii_strtod(fields[14], NULL);
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

void bench_idle(void) {
    enum { SECONDS = 6 };
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "results match(?s:.*)" SETTLED);
    g_usleep(1000000);
    double before = cpu_seconds();
    g_usleep(SECONDS * 1000000UL);
    report("Idle: all processes", 100 * (cpu_seconds() - before) / SECONDS, 0.5, "% of a core", "");
    const char *smi = has_gpu() ? keep(g_find_program_in_path("nvidia-smi")) : NULL;
    report("Idle: the GPU",
           smi ? g_ascii_strtod(
                     RUN(smi, "--query-gpu=utilization.gpu", "--format=csv,noheader").out, NULL)
               : NAN,
           0, "%", "");
    report("Idle: the front end's memory", status_mb(screen->pid, "VmRSS"), 30, "MB", "");
}

double peak_memory_mb(void) {
    g_autoptr(GArray) processes = own_processes("^warpwatch");
    double mb = 0;
    for (guint i = 0; i < processes->len; i++)
        mb += status_mb(g_array_index(processes, GPid, i), "VmHWM");
    return mb;
}

// The whole machine's, since processes come and go, and some map the same pages twice.
static double used_mb(void) {
    static const char *const fields[] = {"\nAnonPages:", "\nShmem:"};
    g_autofree char *facts = NULL;
    g_assert_true(g_file_get_contents("/proc/meminfo", &facts, NULL, NULL));
    double kb = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        kb += g_ascii_strtod(strstr(facts, fields[i]) + strlen(fields[i]), NULL);
    return kb / 1024;
}

typedef struct {
    double bars_ms, counts_ms, mb;
} LoadFigures;

static LoadFigures measure_size(int size) {
    g_usleep(1000000); // The last size's processes are giving their memory back.
    double before_mb = used_mb(), peak_mb = before_mb;
    gint64 start = clock_ns();
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--set", text_of("size=%d", size));
    double bars_ms = INFINITY;
    while (!says(screen->text, "results match(?s:.*)" SETTLED)) {
        // The full inspection begins when the bars have settled.
        if (says(screen->text, product_kinds[PRODUCT_INSPECTION].progress))
            bars_ms = fmin(bars_ms, clock_ms_since(start));
        g_assert_cmpfloat(clock_ms_since(start), <, 120000);
        screen_read(screen, 2);
        peak_mb = fmax(peak_mb, used_mb());
    }
    double ms = clock_ms_since(start);
    return (LoadFigures){fmin(bars_ms, ms), ms, peak_mb - before_mb};
}

void bench_scale(void) {
    LoadFigures empty = measure_size(1000), first = measure_size(1000000);
    report_peer("The usual size: start to settled bars", first.bars_ms, "ms");
    report_peer("The usual size: start to counts", first.counts_ms, "ms");
    for (int factor = 10; factor <= 100; factor *= 10) {
        LoadFigures cost = measure_size(factor * 1000000);
        report(text_of("%d times the size: start to settled bars", factor), cost.bars_ms,
               factor * first.bars_ms, "ms", "in step with the data");
        report(text_of("%d times the size: start to counts", factor), cost.counts_ms,
               factor * first.counts_ms, "ms", "in step with the data");
        report(text_of("%d times the size: peak host memory beyond an empty run's", factor),
               cost.mb - empty.mb, 3 * 12.0 * factor * 1e6 / MIB, "MB", "3 times the buffers");
    }
}

// The largest input file, with a kernel that looks at its end.
static const char *const large_input_script =
    "return { host = false, kernel = [=[ __global__ void last(const char *x, int *y) {\n"
    "  y[threadIdx.x] = x[(1 << 28) - 1 - threadIdx.x]; } ]=],\n"
    "program = function(gpu) gpu.launch('last', { grid = 1, block = 32 },\n"
    "  gpu.input('x', 'char', 2^28, { file = 'large.bin' }),\n"
    "  gpu.output('y', 'int', 32, { want = 'x[(1 << 28) - 1 - i]' })) end }";

// Each process's peak, less the shared pages that it maps, which would count many times over.
static double private_peak_mb(void) {
    g_autoptr(GArray) processes = own_processes("^warpwatch");
    double mb = 0;
    for (guint i = 0; i < processes->len; i++) {
        GPid pid = g_array_index(processes, GPid, i);
        mb += status_mb(pid, "VmHWM") - status_mb(pid, "RssShmem") - status_mb(pid, "RssFile");
    }
    return mb;
}

static double open_until_checked(const char *script, double *ms) {
    gint64 start = clock_ns();
    g_autoptr(Screen) screen = EXPLORE(write_file("large.lua", script));
    screen_wait(screen, "results match");
    *ms = clock_ms_since(start);
    screen_wait(screen, SETTLED);
    return private_peak_mb();
}

void bench_input(void) {
    enum { FILE_MB = 256 };
    double ms = 0;
    assert_outcome(RUN("sh", "-c", "head -c 32 /dev/urandom >large.bin"), 0, "");
    const char *small = replace(replace(large_input_script, "2^28", "32"), "1 << 28", "32");
    double fixed_mb = open_until_checked(small, &ms);
    assert_outcome(RUN("sh", "-c", "head -c 256M /dev/urandom >large.bin"), 0, "");
    // The worker's own copy is shared memory, and counts once.
    double mb = open_until_checked(large_input_script, &ms) - fixed_mb + FILE_MB;
    report("A 256 MB input file: start to a verdict", ms, 3000, "ms", "");
    report("A 256 MB input file: peak memory beyond a small one's", mb, 3 * FILE_MB, "MB",
           "3 times the file");
}
