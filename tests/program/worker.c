// The worker's own faults: links that stall or drop, children that misbehave, and what it leaves
// behind.
#include "support/screen.h"

#include <glib/gstdio.h>

#define VIA(hop)                                                                                   \
    "--via", text_of("sh %s", write_file("hop", hop)), "--worker", in_build("warpwatch-worker")

static const char *faults_script(void) {
    return in_source("tests/scripts/faults.lua");
}

TEST("worker", a_stalled_link_is_given_up) {
    if (!need_worker()) return;
    write_file("add.lua", small_script);
    // The greeting gets through, and then nothing.
    const char *stalls = "\"$@\" | { head -n 2; cat >/dev/null; }";
    assert_outcome(WARPWATCH("run", "add.lua", "--timeout", "0.5", VIA(stalls)), 2,
                   "stopped answering: nothing came for 4 s");
    assert_outcome(RUN("setsid", "-w", in_build("warpwatch"), "run", "add.lua", "--timeout", "0.1",
                       VIA("exec sleep 100")),
                   2, "Waiting for `sh hop(?s:.*)did not start: nothing came");
    assert_no_process_is_left();
}

static const char *with_host_code(const char *code) {
    return write_file("host.lua",
                      text_of("return { host = [=[\n#include <unistd.h>\nvoid work() { %s } ]=],\n"
                              "program = function(gpu) gpu.host('work') end }",
                              code));
}

TEST("worker", long_work_is_no_stall) {
    if (!need_worker()) return;
    // The link may be silent for 5 s. The reference gets on for longer, and tells only the worker.
    const char *script =
        "return { host = [=[\n#include <unistd.h>\n"
        "void slow(volatile double *y) {\n"
        "  for (int i = 0; i < 64; i++) usleep(88000), y[i] = 1; } ]=],\n"
        "kernel = '__global__ void one(double *y) { y[threadIdx.x] = 1; }',\n"
        "program = function(gpu) local y = gpu.output('y', 'double', 64)\n"
        "  gpu.reference('slow', y) gpu.launch('one', { grid = 1, block = 64 }, y) end }";
    assert_outcome(
        WARPWATCH("run", write_file("slow.lua", script), "--timeout", "1.9", VIA("exec \"$@\"")), 0,
        "All 64 results match");
}

TEST("worker", half_a_line_does_not_lift_the_time_limit) {
    const char *const hangs[] = {"write(3, \"{\", 1); for (;;) pause();",
                                 "for (;;) write(3, \"x\", 1), usleep(1000);"};
    for (size_t i = 0; i < G_N_ELEMENTS(hangs) && need_worker(); i++) {
        assert_outcome(WARPWATCH("run", with_host_code(hangs[i]), "--timeout", "0.2"), 1,
                       "time limit of 0.2 s");
    }
}

static void kill_worker(void) {
    g_autoptr(GArray) workers = own_processes("^warpwatch-work");
    g_assert_cmpint(workers->len, >, 0);
    kill(g_array_index(workers, GPid, 0), SIGKILL);
}

TEST("worker", measuring_again_reconnects) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen =
        EXPLORE(write_file("add.lua", small_script), VIA("echo x >>hops; exec \"$@\""));
    screen_wait(screen, "results match(?s:.*)" SETTLED);
    // The loss may be noticed only after the next key, or well before it.
    for (gulong pause_us = 0; pause_us <= 300000; pause_us += 300000) {
        kill_worker();
        g_usleep(pause_us);
        screen_press(screen, "s", "m to try again");
        screen_press(screen, "m", "results match(?s:.*)" SETTLED);
    }
    g_assert_cmpstr(read_file("hops"), ==, "x\nx\nx\n");
}

static void use_own_tmpdir(void) {
    g_assert_cmpint(g_mkdir("tmp", 0700), ==, 0);
    g_setenv("TMPDIR", keep(g_canonicalize_filename("tmp", NULL)), true);
}

static const char *in_tmpdir(void) {
    return RUN("find", "tmp", "-mindepth", "1").out;
}

TEST("worker", a_killed_worker_leaves_no_folder) {
    if (!need_worker()) return;
    use_own_tmpdir();
    // One that was killed together with its keeper, and a user's own of a like name.
    g_assert_cmpint(
        RUN("mkdir", "tmp/warpwatch-worker-before", "tmp/warpwatch-worker-notes").status, ==, 0);
    write_file("tmp/warpwatch-worker-before/worker.lock", "");
    g_autoptr(Screen) screen = EXPLORE(faults_script(), VIA("exec \"$@\""));
    screen_wait(screen, "results match");
    // A second worker must not take the first's folder for abandoned.
    assert_outcome(WARPWATCH("run", faults_script()), 0, "results match");
    assert_says(in_tmpdir(), "worker\\.lock");
    kill_worker();
    screen_end(screen, "q");
    assert_no_process_is_left();
    g_assert_cmpstr(in_tmpdir(), ==, "tmp/warpwatch-worker-notes\n");
}

static Dispatcher *new_lab(void) {
    return dispatcher_new((DispatcherOptions){
        .worker = in_build("warpwatch-worker"), .timeout_s = 10, .most_samples = 1});
}

static void turn_loop(void) {
    g_main_context_iteration(NULL, false);
    g_usleep(2000);
}

TEST("worker", cancelled_compiles_leave_no_files) {
    if (!need_worker()) return;
    use_own_tmpdir();
    // A compiler that leaves a file of its own, and never ends.
    write_file("slow-c++",
               "#!/bin/sh\ntouch \"$TMPDIR/left\" \"${0%/*}/started\"; exec sleep 100\n");
    g_assert_cmpint(g_chmod("slow-c++", 0700), ==, 0);
    g_setenv("CXX", keep(g_canonicalize_filename("slow-c++", NULL)), true);
    g_autoptr(Dispatcher) dispatcher = new_lab();
    for (int edit = 0; edit < 3; edit++) {
        const char *path = with_host_code(text_of("usleep(%d);", edit));
        g_autoptr(Experiment) experiment = experiment_open(path, NULL, NULL);
        g_autoptr(Run) run = dispatcher_start(dispatcher, experiment, experiment->defaults,
                                              SOURCE_CPU, GOAL_MEASURE);
        for (gint64 start = clock_ns(); g_remove("started") != 0; turn_loop())
            g_assert_cmpfloat(clock_ms_since(start), <, 60000);
        g_assert_false(run->done);
    }
    for (gint64 start = clock_ns(); says(in_tmpdir(), "(?s)(/left\\n.*){3}"); turn_loop())
        g_assert_cmpfloat(clock_ms_since(start), <, 20000);
}

static int files_held(void) {
    g_autoptr(GArray) workers = own_processes("^warpwatch-work");
    const char *folder = text_of("/proc/%d/fd", g_array_index(workers, GPid, 0));
    const char *sized = RUN("find", "-L", folder, "-type", "f", "-size", "4099c").out;
    g_auto(GStrv) lines = g_strsplit(sized, "\n", -1);
    return (int)g_strv_length(lines) - 1;
}

TEST("worker", old_input_files_are_dropped_and_sent_again) {
    if (!need_worker()) return;
    const char *script =
        "return { knobs = { n = 0 }, host = 'void look(const char *x, char *y) { *y = *x; }',\n"
        "program = function(gpu, p)\n"
        "  gpu.host('look', gpu.input('x', 'char', 4099, { file = p.n .. '.txt' }),\n"
        "           gpu.scratch('y', 'char', 1)) end }";
    g_autoptr(Experiment) experiment = experiment_open(write_file("files.lua", script), NULL, NULL);
    g_autoptr(Dispatcher) dispatcher = new_lab();
    for (int i = 0; i < 2 * 40; i++) {
        write_file(text_of("%d.txt", i % 40), text_of("a%4098d", i % 40));
        g_autoptr(Settings) settings = settings_ref(experiment->defaults);
        g_assert_true(experiment_assign(experiment, &settings, text_of("n=%d", i % 40), NULL));
        g_autoptr(Run) run =
            dispatcher_run(dispatcher, experiment, settings, SOURCE_CPU, GOAL_MEASURE);
        g_assert_no_error(run->error);
    }
    g_assert_cmpint(files_held(), ==, 32 + 1);
}

TEST("worker", a_tmpdir_that_cannot_be_written_is_named) {
    if (!need_worker()) return;
    write_file("add.lua",
               replace(small_script, "host = [=[", "host = [=[ // Not yet in any cache.\n"));
    g_setenv("XDG_CACHE_HOME", "/proc/no-cache", true);
    // Not even root can make a file there.
    g_setenv("TMPDIR", "/proc", true);
    Outcome outcome = WARPWATCH("run", "add.lua");
    assert_outcome(outcome, 2, "cannot write its files in /proc .*set TMPDIR");
    assert_lacks(outcome.all, "add\\.lua:");
}
