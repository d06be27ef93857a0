// What only a real GPU can show.
#include "explain/verdict.h"
#include "support/screen.h"
#include "support/stalls.h"

#define LESSON(...) WARPWATCH("run", "--json", "--source", "gpu", __VA_ARGS__)
#define FINDS(id) "\"id\": \"" id "\""

TEST("gpu", every_claim_of_the_course_holds) {
    if (need_gpu())
        assert_outcome(WARPWATCH("check", "--source", "gpu"), 0, " 0 failed, 0 skipped");
}

TEST("gpu", toggles_do_the_real_thing) {
    if (!need_gpu()) return;
    Outcome usual = LESSON("vector-add", "--set", "size=1e7"),
            unwaited = LESSON("vector-add", "--set", "size=1e7", "--set", "sync=off");
    g_assert_cmpfloat(phase_figure(usual, "kernel", "stopwatch_ms"), >,
                      phase_figure(usual, "kernel", "busy_ms"));
    g_assert_cmpfloat(phase_figure(unwaited, "kernel", "stopwatch_ms"), <,
                      phase_figure(usual, "kernel", "stopwatch_ms"));
    assert_outcome(unwaited, 0, FINDS("not-waited") ",\\s*.*The copy out paid");
    assert_lacks(LESSON("vector-add", "--set", "transfers=off").out, "copy_in|copy_out");
    assert_outcome(LESSON("vector-add", "--set", "launch=off"), 0, "\"result\": \"unchecked\"");
    Outcome cold = LESSON("vector-add", "--set", "warmup=off");
    g_assert_cmpfloat(phase_figure(cold, "startup", "stopwatch_ms"), >,
                      phase_figure(cold, "total", "stopwatch_ms"));
    assert_outcome(cold, 0, FINDS("first-use"));
    assert_lacks(LESSON("vector-add", "--set", "pinned=on").out, FINDS("pageable-copy"));
    assert_lacks(LESSON("cache", "--set", "cache=flushed").out, FINDS("fits-in-cache"));
}

TEST("gpu", kernels_of_known_length_read_true) {
    for (int us = 10; us <= 1000 && need_gpu(); us *= 10) {
        Outcome run =
            LESSON(in_source("tests/scripts/spin.lua"), "--set", text_of("microseconds=%d", us));
        assert_outcome(run, 0, "\"busy_by\": \"cupti\"");
        g_assert_cmpfloat_with_epsilon(phase_figure(run, "kernel", "busy_ms"), us, 1 + us / 1000.0);
    }
}

TEST("gpu", gated_events_stand_in_for_cupti) {
    if (!need_gpu()) return;
    g_setenv("WARPWATCH_NO_CUPTI", "1", true);
    Outcome run = LESSON(in_source("tests/scripts/spin.lua"), "--set", "microseconds=100");
    assert_outcome(run, 0, FINDS("untraced") "(?s:.*)\"busy_by\": \"events\"");
    g_assert_cmpfloat_with_epsilon(phase_figure(run, "kernel", "busy_ms"), 100, 10);
}

// The findings that the other tests of this group do not provoke.
TEST("gpu", findings_of_speed_and_timing_are_provoked) {
    if (!need_gpu()) return;
    Outcome add = LESSON("vector-add");
    assert_outcome(add, 0, FINDS("copies-dominate"));
    assert_says(LESSON("vector-add", "--set", "size=1000").out,
                FINDS("near-floor") "(?s:.*)" FINDS("gpu-underfilled"));
    assert_says(LESSON("cache").out, FINDS("fits-in-cache"));
    assert_says(LESSON("wrong-clock").out, FINDS("events-on-host"));
    assert_says(LESSON("compiler").out, FINDS("no-stores"));
    assert_says(LESSON("compiler", "--set", "variant=no_f").out, FINDS("double-math"));
    bool slow = phase_figure(add, "copy_in", "gb_per_s") <
                0.6 * json_number(json_object_get(add.json, "device"), "bus_gb_per_s");
    if (slow) assert_says(add.out, FINDS("pageable-copy"));
    const char *erratic = replace(read_file(in_source("tests/scripts/spin.lua")), "< nanoseconds",
                                  "< nanoseconds * (1 + start / 32 % 1009 % 7)");
    assert_says(LESSON(write_file("erratic.lua", erratic), "--set", "microseconds=100").out,
                FINDS("noisy"));
}

TEST("gpu", another_program_is_noticed_and_fails_no_claim) {
    if (!need_gpu() || !need_program("nvcc")) return;
    write_file("hog.cu", "#include <stdio.h>\n__global__ void hog() { for (long long s = "
                         "clock64(); clock64() - s < 1e7;) {} }\n"
                         "int main() { for (;;) { hog<<<1, 1>>>(); cudaDeviceSynchronize(); "
                         "puts(\"running\\033[A\"); } }");
    assert_outcome(RUN("nvcc", "hog.cu", "-o", "hog"), 0, "");
    g_autoptr(Screen) hog = screen_start(80, 24, 0, (const char *const[]){"./hog", NULL});
    screen_wait(hog, "running");
    Outcome run = LESSON("vector-add"),
            check = WARPWATCH("check", "million-threads", "--source", "gpu");
    Outcome record = WARPWATCH("record", write_file("add.lua", small_script));
    screen_end(hog, "\003");
    assert_outcome(run, 0, FINDS("gpu-shared") "(?s:.*)\"disturbed\": true");
    assert_outcome(check, 0, " 0 failed");
    assert_outcome(record, 2, "busy with 1 other program");
    g_assert_false(g_file_test("recordings", G_FILE_TEST_EXISTS));
}

TEST("gpu", an_idle_program_is_no_disturbance) {
    if (!need_gpu() || !need_program("nvcc")) return;
    write_file("idler.cu", "#include <stdio.h>\n#include <unistd.h>\n"
                           "int main() { cudaFree(0); sleep(2); puts(\"idle\"); pause(); }");
    assert_outcome(RUN("nvcc", "idler.cu", "-o", "idler"), 0, "");
    g_autoptr(Screen) idler = screen_start(80, 24, 0, (const char *const[]){"./idler", NULL});
    screen_wait(idler, "idle");
    Outcome run = LESSON("vector-add");
    screen_end(idler, "\003");
    assert_outcome(run, 0, "results match");
    assert_lacks(run.out, "gpu-shared");
}

static int gpu_megabytes(void) {
    return (int)g_ascii_strtoll(
        RUN("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits").out, NULL,
        10);
}

static void wait_for_megabytes(int most) {
    for (gint64 start = clock_ns(); gpu_megabytes() > most && clock_ms_since(start) < 20000;)
        g_usleep(100000);
    g_assert_cmpint(gpu_megabytes(), <=, most);
}

// A kernel whose threads each need half a megabyte of stack asks for more memory than the card has
// left.
static const char *const greedy_script =
    "return { size = 256, host = false, kernel = [=[ __global__ void greedy(int *out, int n) {\n"
    "  volatile int stack[130000]; for (int i = 0; i < 130000; i += n) stack[i] = i; "
    "out[threadIdx.x] = stack[n];\n"
    "} ]=], knobs = { gigabytes = 1 }, program = function(gpu, p)\n"
    "  gpu.scratch('ballast', 'char', p.gigabytes * 2^30)\n"
    "  gpu.launch('greedy', { grid = 1, block = 256 }, gpu.output('out', 'int', 256), 256) end }";

TEST("gpu", each_fault_is_followed_by_a_right_measurement) {
    static const char *const faults[] = {"fault=hang", "fault=pointer", "fault=assert",
                                         "fault=host crash", "gigabytes=12"};
    if (!need_gpu() || !need_program("nvidia-smi")) return;
    int before = gpu_megabytes();
    g_setenv("WARPWATCH_IDLE_SECONDS", "1", true);
    g_autoptr(Experiment) experiment =
        experiment_open(in_source("tests/scripts/faults.lua"), NULL, NULL);
    g_autoptr(Experiment) greedy =
        experiment_open(write_file("greedy.lua", greedy_script), NULL, NULL);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){
        .worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 0.3, .most_samples = 3});
    for (int i = 0; i < rounds("WARPWATCH_TEST_FAULTS", 10); i++) {
        g_autoptr(Run) bad = measure(dispatcher, i % 5 == 4 ? greedy : experiment, faults[i % 5]),
                       good = measure(dispatcher, experiment, "fault=none");
        if (i % 5 == 4)
            assert_says(bad->error ? bad->error->message : keep(verdict_reason(bad)),
                        "memory|free");
        g_assert_true(bad->error || verdict_of(bad) == RESULT_FAILED);
        g_assert_no_error(good->error);
        assert_says(keep(verdict_reason(good)), "All 10,000 results match");
    }
    // The worker is still there, and idle.
    wait_for_megabytes(before);
}

TEST("gpu", a_stalled_first_look_neither_delays_nor_disturbs_the_bars) {
    enum { SIZE = 16000000, TURNS = 40000, EDITS = 4 };
    static const char *const warmths[] = {"warmup=on", "warmup=off"};
    for (size_t i = 0; i < G_N_ELEMENTS(warmths) && need_gpu(); i++) {
        g_autoptr(Dispatcher) dispatcher =
            dispatcher_new((DispatcherOptions){.worker = in_build("warpwatch-worker"),
                                               .device = -1,
                                               .timeout_s = 20,
                                               .most_samples = 3});
        g_autoptr(Experiment) first = looping_add(SIZE, TURNS);
        g_autoptr(Run) before = measure_watched(dispatcher, first, warmths[i]);
        for (int edit = 1; edit <= EDITS; edit++) {
            g_autoptr(Experiment) edited = looping_add(SIZE, TURNS + edit);
            double first_ms = edit_while_simulator_stalls(dispatcher, edited, before->settings,
                                                          "All 16,000,000 results match");
            g_autoptr(Run) again = measure_watched(dispatcher, edited, warmths[i]);
            double usual_ms = times_stats(&again->times, COLUMN_STOPWATCH, WATCH_KERNEL).median_ms;
            g_assert_cmpfloat_with_epsilon(first_ms, usual_ms, usual_ms / 10);
        }
    }
}

TEST("gpu", the_explorer_outlives_edits_and_faults) {
    if (!need_gpu()) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("add.lua", small_script), "--timeout", "1");
    screen_wait(screen, "· live(?s:.*)All 1,000 results match");
    write_file("add.lua", replace(small_script, "sum[i] = a[i] + b[i]", "sum[i] = a[i] - b[i]"));
    screen_wait(screen, "Wrong: ");
    write_file("add.lua", replace(small_script, "if (i < n)",
                                  "while (((volatile int *)a)[0] >= 0) {} if (i < n)"));
    screen_wait(screen, "x cancels");
    screen_press(screen, "?", "Esc back");
    screen_press(screen, "?", "Failed: .*time limit");
    write_file("add.lua", replace(small_script, "sum[i] =", "sum[i - (1ll << 40)] ="));
    screen_wait(screen, "Failed: .*bad pointer");
    write_file("add.lua", small_script);
    screen_wait(screen, "All 1,000 results match");
    screen_press(screen, "w", "start-up +once a process.* \\d+ ms");
    screen_press(screen, "w\t", "The launch returns");
    screen_press(screen, "\t", "Never breaks even");
    screen_press(screen, "\t\t", "(SASS|PTX) for sm_");
}

TEST("gpu", a_lost_connection_leads_to_the_recording) {
    if (!need_gpu()) return;
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--present", "--via", "env", "--worker",
                                       in_build("warpwatch-worker"));
    screen_wait(screen, "· live(?s:.*)The GPU route takes");
    g_autoptr(GArray) workers = own_processes("^warpwatch-work");
    kill(g_array_index(workers, GPid, 0), SIGKILL);
    screen_wait(screen, "Press g to carry on from the recording");
    screen_press(screen, PAGE_DOWN, "step 1 of \\d .*recorded(?s:.*)The GPU route takes");
}

TEST("gpu", record_keeps_a_budget_resumes_and_survives_a_kill) {
    if (!need_gpu()) return;
    const char *script = write_file("add.lua", small_script);
    assert_outcome(WARPWATCH("record", script, "--budget", "1.5"), 0, "run it again to resume");
    const char *partial = read_file("recordings/add.jsonl");
    // A limit on the size of files kills it in the middle of its next write, and then stands in for
    // a full disk.
    const char *limited = text_of("ulimit -f %zu; exec \"$0\" record add.lua --via 'prlimit "
                                  "--fsize=unlimited:unlimited' --worker \"$1\"",
                                  strlen(partial) / 512);
    limited = replace(limited, "ulimit -f", "ulimit -S -f");
    g_assert_cmpint(
        RUN("sh", "-c", limited, in_build("warpwatch"), in_build("warpwatch-worker")).status, ==,
        128 + SIGXFSZ);
    assert_outcome(RUN("sh", "-c", text_of("trap '' XFSZ; %s", limited), in_build("warpwatch"),
                       in_build("warpwatch-worker")),
                   2, "add.jsonl");
    g_assert_cmpstr(read_file("recordings/add.jsonl"), ==, partial);
    assert_outcome(WARPWATCH("record", script), 0, "[1-9]\\d* new entries");
    assert_outcome(WARPWATCH("record", script), 0, " 0 new entries");
    assert_outcome(WARPWATCH("run", script, "--source", "recording", "--set", "pinned=on"), 0,
                   "recorded");
}
