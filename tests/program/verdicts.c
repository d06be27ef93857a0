// Right kernels are called right and wrong ones wrong, whatever the scale, the flags or the speed
// of the reference.
#include "explain/comparison.h"
#include "explain/unfair_launch.h"
#include "support/support.h"

// A kernel that stores `got` where `want` is right, both as expressions of i.
static const char *answer_script(const char *type, const char *want, const char *got) {
    return write_file(
        "answer.lua",
        text_of("return { host = false, kernel = [=[ __global__ void answer(%s *y) {\n"
                "  int i = threadIdx.x; y[i] = %s; } ]=], program = function(gpu)\n"
                "  local y = gpu.output('y', '%s', 64, { want = '%s' })\n"
                "  gpu.launch('answer', { grid = 1, block = 64 }, y) end }",
                type, got, type, want));
}

TEST("verdicts", the_tolerance_follows_the_scale) {
    static const struct {
        const char *type, *want, *got;
        int status;
    } cases[] = {
        {"double", "i * 1e-15", "0", 1},
        {"float", "i * 1e-9", "i * 1.01e-9", 1},
        {"float", "i * 1e-9", "i * 1e-9 + 1e-14", 0},
        {"float", "0", "1e-7", 0},
        {"float", "i ? 1e-8 : 1", "i ? -1e-8 : 1", 0},          // Rounding beside a peak.
        {"float", "(i - 32) * 1e5", "(i - 32) * 1e5 + 0.1", 0}, // Large values that cancel.
        {"float", "(i - 32) * 1e5", "(i - 32) * 1e5 + 9", 1},
        {"float", "i > 9 ? 1e30 : i", "i > 9 ? 1e30 : 0", 1}, // Most are a stand-in for infinity.
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases) && need_worker(); i++) {
        g_test_message("%s for %s", cases[i].got, cases[i].want);
        assert_outcome(WARPWATCH("run", answer_script(cases[i].type, cases[i].want, cases[i].got)),
                       cases[i].status, cases[i].status ? "Wrong" : "All 64 results match");
    }
}

static const char *with_flags(const char *flags) {
    return write_file("add.lua", replace(small_script, "size = 1000,",
                                         text_of("size = 1000, flags = %s,", flags)));
}

TEST("verdicts", flags_reach_the_compiler_and_the_export) {
    if (!need_worker()) return;
    const char *all = "function(p) return { '-use_fast_math', '-G', '--fmad false', '-lineinfo', "
                      "'-maxrregcount=' .. p.size // 25, '-Xptxas -dlcm=cg', '--std=c++20', "
                      "'-restrict', '-ftz=true', '-extra-device-vectorization' } end";
    assert_outcome(WARPWATCH("run", with_flags(all), "--json"), 0,
                   "results match(?s:.*)debug-build");
    assert_outcome(WARPWATCH("export", "add.lua"), 0,
                   "flags: --extra-device-vectorization --fmad=false --ftz=true --maxrregcount=40 "
                   "--restrict --use_fast_math -G -Xptxas=-dlcm=cg -std=c\\+\\+20$");
    const char *spills = replace(read_file(in_source("tests/scripts/spill.lua")), "return {",
                                 "return { flags = { '-Xptxas=-O0' },");
    g_assert_false(json_equal(
        json_object_get(WARPWATCH("run", write_file("spill.lua", spills), "--json").json,
                        "kernels"),
        json_object_get(WARPWATCH("run", in_source("tests/scripts/spill.lua"), "--json").json,
                        "kernels")));
}

TEST("verdicts", other_flags_are_refused) {
    static const char *const refusals[][2] = {
        {"{ '--use-fast-math' }", "did you mean --use_fast_math"},
        {"{ '-O3' }", "only host code"},
        {"{ '-DN=4' }", "as a macro"},
        {"{ '-arch=sm_80' }", "the GPU in use"},
        {"{ '-G -lineinfo' }", "a string of its own"},
        {"{ '-Xptxas=-o/dev/null' }", "unknown value of Xptxas"},
        {"{ '--maxrregcount=3' }", "from 16 to 255"},
        {"{ '-ftz=true', '--ftz=false' }", "contradict"},
        {"{ 7 }", "must be a string"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        assert_outcome(WARPWATCH("run", with_flags(refusals[i][0])), 2,
                       text_of("add.lua:\\d+: .*%s", refusals[i][1]));
    }
}

// Its host code sleeps for each of 64 elements, so that its pace does not depend on the machine.
static Outcome run_slow(const char *call, int element_ms, const char *where) {
    const char *script = text_of(
        "return { kernel = '__global__ void one(double *y) { y[threadIdx.x] = 1; }',\n"
        "host = [=[\n#include <unistd.h>\nvoid slow(volatile double *y) { double other[64];\n"
        "  for (int i = 0; i < 64; i++) usleep(%d), %s[i] = 1; } ]=],\n"
        "program = function(gpu) local y = gpu.output('y', 'double', 64)\n"
        "  gpu.%s('slow', y) gpu.launch('one', { grid = 1, block = 64 }, y) end }",
        1000 * element_ms, where, call);
    return WARPWATCH("run", write_file("slow.lua", script), "--json", "--timeout", "0.8");
}

TEST("verdicts", a_slow_reference_fails_no_kernel) {
    if (!need_worker()) return;
    assert_outcome(run_slow("reference", 20, "y"), 0, "\"result\": \"ok\"");
    assert_outcome(run_slow("reference", 150, "y"), 0, "Not checked: the reference is too slow");
    assert_outcome(run_slow("host", 150, "y"), 0, "Not checked: the host code is too slow");
    assert_outcome(run_slow("reference", 150, "other"), 0,
                   "Not checked: the reference did not end");
    assert_outcome(run_slow("host", 150, "other"), 1, "The host code did not end");
    assert_no_process_is_left();
}

static void make_up_samples(Run *run, int watch, gint64 stopwatch_ns, gint64 busy_ns) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        g_clear_pointer(&run->times.samples_ns[column][watch], g_array_unref);
        times_add(&run->times, column, watch, column == COLUMN_BUSY ? busy_ns : stopwatch_ns);
    }
}

TEST("verdicts", the_first_launch_after_a_copy_is_compared_by_busy_time) {
    if (!need_worker()) return;
    g_autoptr(Experiment) twins = experiment_open(in_source("tests/scripts/twins.lua"), NULL, NULL);
    g_autoptr(Dispatcher) dispatcher =
        dispatcher_new((DispatcherOptions){.worker = in_build("warpwatch-worker")});
    g_autoptr(Run) run = dispatcher_run(dispatcher, twins, twins->defaults, SOURCE_CPU, GOAL_PLAN);
    for (int i = 0; i < run->plan->buffer_count; i++)
        check_add_buffer(&run->check, &(BufferCheck){.compared = true});
    int other = WATCH_NONE;
    make_up_samples(run, WATCH_LABEL, 22000, 3650);
    make_up_samples(run, WATCH_LABEL + 1, 13000, 3600);
    g_assert_nonnull(unfair_launch_find(run, &other));
    assert_says(keep(comparison_of_labels(run)), "^By busy time, .* too close to call");
    // A kernel that really is slower is no such case.
    make_up_samples(run, WATCH_LABEL, 26000, 16500);
    g_assert_null(unfair_launch_find(run, &other));
    assert_says(keep(comparison_of_labels(run)), "^\"first\" takes 2.0× as long");
}

TEST("gpu", twins_agree_or_a_finding_says_why_not) {
    for (int transfers = 0; transfers < 2 && need_gpu(); transfers++) {
        Outcome run = WARPWATCH("run", in_source("tests/scripts/twins.lua"), "--json", "--set",
                                transfers ? "transfers=on" : "transfers=off");
        const json_t *labels = json_object_get(run.json, "labels");
        double first_ms = json_number(json_object_get(labels, "first"), "stopwatch_ms");
        double second_ms = json_number(json_object_get(labels, "second"), "stopwatch_ms");
        bool agree = ABS(first_ms - second_ms) <= MAX(0.002, 0.1 * second_ms);
        g_assert_cmpfloat(second_ms, >, 0);
        g_assert_true(agree || (transfers && says(run.out, "\"after-copy\"")));
    }
}

TEST("gpu", the_cost_of_a_debug_build_is_measured) {
    if (!need_gpu()) return;
    assert_outcome(WARPWATCH("run", in_source("tests/cases/verdicts/debug-build.lua"), "--json"), 0,
                   "busy for [\\d.]+ \\S+s, and without it for [\\d.]+ \\S+s");
}

TEST("gpu", a_held_up_host_is_explained) {
    if (!need_gpu()) return;
    assert_outcome(WARPWATCH("run", in_source("tests/cases/timing/queue-fills.lua"), "--json"), 0,
                   "\"queue-full\"");
    assert_lacks(WARPWATCH("run", in_source("tests/cases/timing/queue-fills.lua"), "--json",
                           "--set", "iterations=200")
                     .out,
                 "queue-full");
    assert_outcome(
        WARPWATCH("run", in_source("tests/cases/timing/async-to-pageable.lua"), "--json"), 0,
        "\"copy-blocked\"");
    assert_outcome(
        WARPWATCH("run", in_source("tests/cases/timing/behind-untimed-work.lua"), "--json"), 0,
        "\"not-waited\"");
}
