// How long a user waits for counts, hazards and a checked result, and what memory they take.
#include "bench/bench.h"
#include "course.h"

#include <math.h>

// Gives every kernel a bad index that only a debug build keeps, on an array whose name is new.
static const char *edited(const char *script, int mark) {
    g_autoptr(GRegex) opening = g_regex_new("(__global__[^{]*{)", 0, 0, NULL);
    const char *slip =
        text_of("\\1 __shared__ int mark%d[1]; int at = 1; mark%d[at] = 0;", mark, mark);
    return keep(g_regex_replace(opening, script, -1, 0, slip, 0, NULL));
}

static double edit_to_hazard_ms(const char *lesson) {
    // With no steps, no part of the screen is held back.
    const char *script = replace(read_file(lesson), "\n  steps = {", "\n  steps = {} or {");
    g_autoptr(Screen) screen = EXPLORE(write_file("lesson.lua", script));
    Series edits = {0};
    for (int i = 0; i < 5; i++) {
        int mark = g_random_int_range(1, 1000000);
        screen_wait(screen, "^ ?[✓?✗] (?s:.*)" SETTLED);
        g_usleep(100000);
        g_assert_true(text_overwrite("lesson.lua", edited(script, mark)));
        gint64 start = clock_ns();
        screen_wait(screen, text_of("mark%d\\b", mark));
        series_add(&edits, clock_ms_since(start));
    }
    return series_median(edits);
}

void bench_edits_to_counts(void) {
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(course_find(in_source("experiments"), lessons, NULL));
    for (guint i = 0; i < lessons->len; i++) {
        const char *name = keep(g_path_get_basename(lessons->pdata[i]));
        // A whole program's edits have a section of their own.
        if (says(read_file(lessons->pdata[i]), "^  main = ")) continue;
        report(text_of("Saved edit to counts and hazards: %s", name),
               edit_to_hazard_ms(lessons->pdata[i]), 150, "ms", "");
    }
}

// Each run has a kernel that no cache knows.
static double command_ms(const char *program, const char *command, const char *script,
                         const char *expected) {
    Series runs = {0};
    for (int i = 0; program && i < 5; i++) {
        write_file("work.lua",
                   replace(script, "NEW", text_of("%d", g_random_int_range(1, G_MAXINT))));
        gint64 start = clock_ns();
        Outcome outcome = RUN(program, command, "work.lua", "--source", "cpu", "--json");
        series_add(&runs, clock_ms_since(start));
        assert_outcome(outcome, 0, expected);
    }
    return series_median(runs);
}

// The peak memory of every process, in an inspection of all blocks.
static double whole_inspection_mb(int size, double *ms) {
    g_autoptr(Dispatcher) dispatcher =
        dispatcher_new((DispatcherOptions){.worker = in_build("warpwatch-worker"),
                                           .device = -1,
                                           .timeout_s = 60,
                                           .every_block = true});
    write_file("add.lua", replace(small_script, "size = 1000,", text_of("size = %d,", size)));
    g_autoptr(Experiment) experiment = experiment_open("add.lua", NULL, NULL);
    gint64 start = clock_ns();
    g_autoptr(Run) run = dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU,
                                        1U << PRODUCT_INSPECTION);
    *ms = clock_ms_since(start);
    g_assert_false(inspection_search_sampled(run->inspection));
    return peak_memory_mb();
}

void bench_inspection(void) {
    const char *product = read_file(in_source("tests/bench/product.lua"));
    const char *sum = read_file(in_source("tests/bench/sum.lua"));
    const char *own = in_build("warpwatch");
    report("`inspect` of an 8192³ matrix product, start to end",
           command_ms(own, "inspect", product, "\"blocks\": 65536"), 2000, "ms", "");
    double earlier_ms = command_ms(g_getenv("WARPWATCH_BENCH_EARLIER"), "run", sum, "\"ok\"");
    report("`run` of a 1M reduction with no GPU, start to end",
           command_ms(own, "run", sum, "\"ok\""), earlier_ms, "ms",
           "the build that WARPWATCH_BENCH_EARLIER names");
    double ms = 0, small_ms = 0;
    whole_inspection_mb(1000, &ms); // Fills the cache of compiles, whose memory is not the data's.
    double fixed_mb = whole_inspection_mb(1000, &ms);
    double small_mb = whole_inspection_mb(1000000, &small_ms) - fixed_mb;
    double large_mb = whole_inspection_mb(10000000, &ms) - fixed_mb;
    double buffers_mb = 12e6 / MIB;
    report("Every block of a 1M vector add: peak memory beyond an empty run's", small_mb,
           6 * buffers_mb, "MB", "6 times the buffers");
    report("The same at 10 times the size", large_mb, 60 * buffers_mb, "MB", "6 times the buffers");
    report("Its time at 10 times the size", ms, 10 * small_ms, "ms", "in step with the data");
}
