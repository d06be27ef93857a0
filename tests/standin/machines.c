// The product's own GPU code, run on the stand-in runtime as it poses as one machine after another.
// No test here has touched a GPU: they show that the code takes the right turns, and nothing of
// what it would measure.
#include "base/room.h"
#include "config.h"
#include "explain/verdict.h"
#include "model/calls/standin.h"
#include "support/screen.h"
#include "support/stalls.h"

#include <cuda_runtime_api.h>
#include <string.h>
#include <unistd.h>

#define MEASURE(...) WARPWATCH("run", "--json", "--source", "gpu", __VA_ARGS__)
#define FINDS(id) "\"id\": \"" id "\""
#define MATCHES "\"result\": \"ok\""

static void pose_as(const char *card) {
    const char *options =
        write_file("card.json", text_of("{\"card\": \"%s\", \"threads\": 1}", card));
    g_setenv(STANDIN_OPTIONS, keep(g_canonicalize_filename(options, NULL)), true);
    g_setenv("POSE_FOLDER", keep(g_get_current_dir()), true);
#ifdef __SANITIZE_ADDRESS__
    // The libraries below come ahead of ASan's own, and replace none of its functions.
    const char *sanitizer = text_of("%s:verify_asan_link_order=0", g_getenv("ASAN_OPTIONS") ?: "");
    g_setenv("ASAN_OPTIONS", sanitizer, true);
#endif
    // These cubins have PTX on their ends.
    g_setenv("XDG_CACHE_HOME", in_build("test-cache/posing"), true);
    g_setenv("LD_PRELOAD",
             text_of("%s %s %s", in_build("tests/standin/libpose-machine.so"),
                     in_build("tests/standin/libpose-nvml.so"),
                     in_build("runtime/preload/standin/" STANDIN_LIBRARY)),
             true);
}

static const char *add(void) {
    return write_file("add.lua", small_script);
}

static void set(const char *variable, const char *value) {
    g_setenv(variable, value, true);
}

static const char *script(const char *name) {
    return in_source(text_of("tests/scripts/%s.lua", name));
}

static Outcome assert_matches(Outcome outcome) {
    assert_outcome(outcome, 0, MATCHES);
    return outcome;
}

TEST("posing", every_card_is_named_measured_and_checked) {
    static const char *const cards[][2] = {
        {"h100", "NVIDIA H100 80GB HBM3, sm_90"},
        {"t4", "Tesla T4, sm_75"},
        {"rtx3050", "NVIDIA GeForce RTX 3050 Ti Laptop GPU, sm_86"},
        {"rtx4090", "NVIDIA GeForce RTX 4090, sm_89"},
        {"l4", "NVIDIA L4, sm_89"},
        {"a100-mig", "NVIDIA A100-SXM4-40GB MIG 1g.5gb, sm_80"},
        {"jetson", "Orin, sm_87"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++) {
        pose_as(cards[i][0]);
        assert_says(WARPWATCH("doctor").out, text_of(STANDIN_CARD_PREFIX "%s", cards[i][1]));
        Outcome run = assert_matches(MEASURE(add()));
        if (WW_HAVE_CUPTI) assert_says(run.out, "\"busy_by\": \"cupti\"");
        assert_says(run.out, "\"disturbed\": false");
    }
}

TEST("posing", every_toggle_and_kind_of_program_runs) {
    static const char *const changes[] = {"sync=off",  "transfers=off", "warmup=off",
                                          "pinned=on", "cache=flushed", "timer=events"};
    static const char *const scripts[] = {
        "constants", "cooperative",     "graph",     "grid-3d",       "sequence",
        "streams",   "template-shared", "variables", "device-memory", "own-reference"};
    pose_as("t4");
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        assert_matches(MEASURE(add(), "--set", changes[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) assert_matches(MEASURE(script(scripts[i])));
}

TEST("posing", a_wrong_a_refused_and_a_faulting_kernel_are_told_apart) {
    pose_as("h100");
    assert_outcome(
        MEASURE(write_file("x.lua", replace(small_script, "a[i] + b[i]", "a[i] - b[i]"))), 1,
        "\"result\": \"wrong\"");
    assert_outcome(MEASURE(add(), "--set", "block=2048"), 1, FINDS("launch-failed"));
    assert_outcome(
        MEASURE(write_file("x.lua", replace(small_script, "sum[i] =", "sum[i - (1ll << 50)] ="))),
        1, "bad pointer");
}

TEST("posing", continuous_measuring_gives_way_and_owns_up_to_throttling) {
    pose_as("t4");
    set("POSE_NEIGHBOURS", "1");
    set("POSE_BUSY", "40");
    set("POSE_THROTTLE", "32");
    g_autoptr(Screen) screen = EXPLORE(add(), "--source", "gpu");
    screen_wait(screen, "The card is throttling \\(heat\\)");
    screen_press(screen, "M", "Measuring now and then, since the card is shared");
}

TEST("posing", outputs_are_compared_on_a_gpu_too) {
    pose_as("h100");
    const char *swapped = write_file("b.lua", replace(small_script, "a[i] + b[i]", "b[i] + a[i]"));
    assert_outcome(WARPWATCH("compare", add(), swapped, "--source", "gpu", "--json"), 0,
                   "\"agreement\": \"exact\"");
    if (!WW_HAVE_CUPTI || !need_program("nvcc")) return;
    static const struct {
        const char *macro, *agreement;
        int status;
    } edits[] = {{"PIECES", "exact", 0}, {"THIRD(x) ((x) == 2000 ? 0 : (x) / 3)", "different", 1}};
    const char *source = read_file(in_source("tests/scripts/thirds.cu"));
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        write_file("b.cu", text_of("#define %s\n%s", edits[i].macro, source));
        assert_outcome(
            WARPWATCH("compare", write_file("a.cu", source), "b.cu", "--source", "gpu", "--json"),
            edits[i].status, text_of("\"agreement\": \"%s\"", edits[i].agreement));
    }
}

TEST("posing", record_refuses_the_stand_in) {
    pose_as("h100");
    assert_outcome(WARPWATCH("record", add()), 2, "stand-in runtime.*needs a real one");
    g_assert_false(g_file_test("recordings", G_FILE_TEST_EXISTS));
}

TEST("posing", events_take_over_where_cupti_fails) {
    static const char *const ways[][2] = {{"silent", "gives no times"},
                                          {"timeless", "gives no times"},
                                          {"refused", "taken or refused"},
                                          {"old", "graphs safely"}};
    pose_as("rtx3050");
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && WW_HAVE_CUPTI; i++) {
        set("POSE_CUPTI", ways[i][0]);
        Outcome run = assert_matches(MEASURE(script("graph")));
        assert_says(run.out, text_of("%s(?s:.*)\"busy_by\": \"events\"", ways[i][1]));
        g_assert_cmpfloat(phase_figure(run, "kernel", "busy_ms"), >, 0);
    }
}

static const char *relaunching_program(bool by_graph) {
    return write_file("again.cu", text_of("#define BY_GRAPH %d\n%s", by_graph,
                                          read_file(in_source("tests/standin/again.cu"))));
}

TEST("posing", a_program_is_traced_by_the_rules_of_a_script) {
    static const struct {
        const char *cupti;
        bool by_graph;
        const char *outcome;
    } ways[] = {
        {"new", true, "\"busy_by\": \"cupti\""},
        {"old", false, "\"busy_by\": \"cupti\""},
        {"old", true, "no busy column: CUPTI cannot trace graphs safely"},
        {"silent", false, "no busy column: CUPTI gives no times"},
        {"refused", false, "no busy column: CUPTI is taken or refused"},
    };
    pose_as("h100");
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && WW_HAVE_CUPTI && need_program("nvcc"); i++) {
        set("POSE_CUPTI", ways[i].cupti);
        Outcome run = MEASURE(relaunching_program(ways[i].by_graph));
        assert_outcome(run, 0, ways[i].outcome);
        g_assert_cmpfloat(phase_figure(run, "kernel", "stopwatch_ms"), >, 0);
        if (!says(run.out, FINDS("untraced")))
            g_assert_cmpfloat(phase_figure(run, "kernel", "busy_ms"), >, 0);
    }
}

static Dispatcher *dispatcher_of_few_samples(void) {
    return dispatcher_new((DispatcherOptions){
        .worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 20, .most_samples = 2});
}

static void assert_right(const Run *run) {
    g_assert_no_error(run->error);
    assert_says(keep(verdict_reason(run)), "All 1,000 results match");
}

static void count_message(void *count) {
    ++*(int *)count;
}

static void signal_runners(int number) {
    g_autoptr(GArray) runners = own_processes("^warpwatch-child");
    for (guint i = 0; i < runners->len; i++) kill(g_array_index(runners, GPid, i), number);
}

TEST("posing", a_toggle_has_bars_before_its_runner_answers) {
    // A sample of each of two toggles, and the last reply.
    enum { PREPARED_MESSAGES = 3 };
    pose_as("h100");
    g_autoptr(Experiment) experiment = experiment_open(add(), NULL, NULL);
    g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
    int messages = 0;
    dispatcher_listen(dispatcher, count_message, &messages);
    // Nothing is prepared while another test poses as the same card.
    for (gint64 start = clock_ns(); messages < PREPARED_MESSAGES;) {
        g_assert_cmpfloat(clock_ms_since(start), <, 120000);
        g_autoptr(Run) run = measure(dispatcher, experiment, "sync=on");
        assert_right(run);
        messages = 0;
        for (int turn = 0; turn < 1000 && messages < PREPARED_MESSAGES; turn++, g_usleep(2000))
            g_main_context_iteration(NULL, false);
    }
    signal_runners(SIGSTOP);
    g_autoptr(Settings) flipped = settings_flipped(experiment->defaults, TOGGLE_TRANSFERS);
    g_autoptr(Run) run =
        dispatcher_start(dispatcher, experiment, flipped, SOURCE_GPU, GOAL_MEASURE);
    while (!run->done && !has_bars(run)) g_main_context_iteration(NULL, true);
    g_assert_cmpint(times_count(&run->times, COLUMN_STOPWATCH, WATCH_KERNEL), ==, 1);
    g_assert_cmpint(times_count(&run->times, COLUMN_STOPWATCH, WATCH_COPY_IN), ==, 0);
    signal_runners(SIGCONT);
    while (!run->done) g_main_context_iteration(NULL, true);
    assert_right(run);
    g_assert_cmpint(times_count(&run->times, COLUMN_STOPWATCH, WATCH_KERNEL), ==, 2);
}

static Experiment *edited_to(const char *body) {
    write_file("add.lua", replace(small_script, "if (i < n) sum[i] = a[i] + b[i];", body));
    return experiment_open("add.lua", NULL, NULL);
}

TEST("posing", each_edit_gets_its_own_report) {
    pose_as("h100");
    g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
    int messages = 0;
    dispatcher_listen(dispatcher, count_message, &messages);
    g_autoptr(Experiment) first = experiment_open(add(), NULL, NULL);
    g_autoptr(Run) before = measure(dispatcher, first, "sync=on");
    g_autoptr(Experiment) staged =
        edited_to("volatile __shared__ int s[1024]; s[threadIdx.x] = i < n ? a[i] : 0; "
                  "if (i < n) sum[i] = s[threadIdx.x] + b[i];");
    g_autoptr(Run) after = measure(dispatcher, staged, "sync=on");
    assert_right(after);
    g_assert_cmpint(report_kernel(before->report, "add")->shared_bytes, ==, 0);
    g_assert_cmpint(report_kernel(after->report, "add")->shared_bytes, ==, 4096);

    g_autoptr(Experiment) broken = edited_to("if (i < n) sum[i] = c[i];");
    g_autoptr(Run) failed = measure(dispatcher, broken, "sync=on");
    assert_says(failed->error->message, "^add.lua:6: .*\"c\" is undefined");
    g_assert_null(failed->plan);

    // A toggle during the compile cancels the first run, and uses its code.
    g_autoptr(Experiment) mended = edited_to("if (i < n) sum[i] = b[i] + a[i];");
    g_autoptr(Run) left =
        dispatcher_start(dispatcher, mended, mended->defaults, SOURCE_GPU, GOAL_MEASURE);
    g_autoptr(Run) toggled = measure(dispatcher, mended, "transfers=off");
    g_assert_true(left->cancelled);
    assert_right(toggled);
    g_assert_cmpint(times_count(&toggled->times, COLUMN_STOPWATCH, WATCH_COPY_IN), ==, 0);
}

static const char *const warmths[] = {"warmup=on", "warmup=off"};

TEST("posing", bars_do_not_wait_for_a_stalled_simulator) {
    pose_as("h100");
    set("POSE_CORES", "4");
    for (size_t i = 0; i < G_N_ELEMENTS(warmths); i++) {
        g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
        g_autoptr(Experiment) first = looping_add(1000000, 300);
        g_autoptr(Run) before = measure_watched(dispatcher, first, warmths[i]);
        g_autoptr(Experiment) edited = looping_add(1000000, 301);
        edit_while_simulator_stalls(dispatcher, edited, before->settings,
                                    "All 1,000,000 results match");
    }
}

TEST("posing", an_edit_resumes_a_waiting_compile_and_can_do_without_it) {
    pose_as("h100");
    g_mkdir_with_parents("scratch", 0700);
    set("TMPDIR", keep(g_canonicalize_filename("scratch", NULL)));
    g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
    int messages = 0;
    dispatcher_listen(dispatcher, count_message, &messages);
    const char *const verdicts[] = {"All 1,000", "^11 of the 1,000", "^2 of the 1,000"};
    for (int edit = 0; edit < 3; edit++) {
        // Each is new to the cache, and wrong in as many places as its number says. A resumed
        // compile includes its source, and so makes ten more.
        g_autoptr(Experiment) edited = edited_to(text_of(
            "if (i < n && i != -%d) sum[i] = a[i] + b[i] + (i < %d + 10 * __INCLUDE_LEVEL__);",
            g_random_int_range(1, G_MAXINT), edit));
        g_autoptr(Run) run = measure(dispatcher, edited, "sync=on");
        g_assert_no_error(run->error);
        assert_says(keep(verdict_reason(run)), verdicts[edit]);
        for (gint64 start = clock_ns(); !*RUN("find", "scratch", "-name", "warpwatch-gate").out;)
            g_assert_cmpfloat(clock_ms_since(start), <, 30000);
        // As a cleaner of old temporary files would.
        if (edit == 1) RUN("sh", "-c", "rm -r $(dirname $(find scratch -name warpwatch-gate))");
    }
}

TEST("posing", exclusive_mode_allows_warm_and_cold_samples_in_turn) {
    pose_as("l4");
    set("POSE_EXCLUSIVE", "1");
    {
        g_autoptr(Experiment) experiment = experiment_open(add(), NULL, NULL);
        g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
        for (int i = 0; i < 4; i++) {
            g_autoptr(Run) run =
                measure(dispatcher, experiment, i % 2 ? "warmup=off" : "warmup=on");
            assert_right(run);
        }
    }
    set("POSE_NEIGHBOURS", "1");
    assert_says(MEASURE(add()).all, "one program at a time, and another holds it");
}

static bool seems_disturbed(void) {
    return says(assert_matches(MEASURE(add())).out, "\"disturbed\": true");
}

TEST("posing", only_a_busy_neighbour_disturbs) {
    pose_as("rtx4090");
    set("POSE_NO_LOCKS", "1");
    g_assert_false(seems_disturbed());
    g_unsetenv("POSE_NO_LOCKS");
    set("POSE_NEIGHBOURS", "1");
    g_assert_false(seems_disturbed());
    set("POSE_BUSY", "40");
    g_assert_true(seems_disturbed());
    set("POSE_CONTAINER", "1");
    g_assert_true(seems_disturbed());
    set("POSE_NEIGHBOURS", "0");
    g_assert_false(seems_disturbed());
}

TEST("posing", a_slice_ignores_the_users_of_other_slices) {
    pose_as("a100-mig");
    set("POSE_DEVICES", "2");
    set("POSE_NEIGHBOURS", "1");
    set("POSE_BUSY", "90");
    assert_says(MEASURE(add(), "--device", "0").out, "\"disturbed\": true");
    assert_says(MEASURE(add(), "--device", "1").out, "\"disturbed\": false");
}

TEST("posing", the_least_busy_card_is_chosen) {
    pose_as("t4");
    set("POSE_DEVICES", "2");
    set("POSE_NEIGHBOURS", "2");
    set("POSE_BUSY", "90");
    g_assert_false(seems_disturbed());
    assert_outcome(MEASURE(add(), "--device", "2"), 2, "no device 2");
}

TEST("posing", an_integrated_card_has_no_rating_and_more_room_than_it_says) {
    const char *large = write_file("x.lua", replace(small_script, "size = 1000", "size = 100000"));
    set("POSE_FREE_MIB", "1");
    pose_as("jetson");
    assert_says(assert_matches(MEASURE(large)).out, "\"memory_gb_per_s\": null");
    pose_as("t4");
    assert_outcome(MEASURE(large), 2, "the GPU has 1(.0+)? MB free");
}

TEST("posing", an_older_driver_works_within_its_series_and_is_explained_outside_it) {
    pose_as("t4");
    set("POSE_DRIVER", text_of("%d", CUDART_VERSION / 1000 * 1000));
    assert_matches(MEASURE(add()));
    set("POSE_DRIVER", "11080");
    assert_outcome(MEASURE(add()), 2, "the driver supports CUDA 11.8");
}

static int calls_made(void) {
    int count = 0;
    memcpy(&count, read_file("calls"), sizeof count);
    return count;
}

static const char *complaint_of(const Run *run) {
    return run->error ? run->error->message : keep(verdict_reason(run));
}

// One measurement meets the failure, and the next, in the same worker, must be right.
static const char *fail_once(Experiment *experiment, const char *call, int at, cudaError_t error) {
    write_file("calls", "");
    if (call) set("POSE_FAIL_CALL", call);
    set("POSE_FAIL_AT", text_of("%d", at));
    set("POSE_FAIL_WITH", text_of("%d", error));
    g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
    g_autoptr(Run) first = measure(dispatcher, experiment, "sync=on");
    if (calls_made() < at) return NULL;
    // A GPU that could not even be opened stays out of use for the session.
    if (!*first->device.name || !first->device.sms) return text_of("%s", complaint_of(first));
    g_autoptr(Run) second = measure(dispatcher, experiment, "pinned=on");
    assert_right(second);
    return text_of("%s", complaint_of(first));
}

TEST("posing", failures_are_explained_and_outlived) {
    pose_as("h100");
    g_autoptr(Experiment) experiment = experiment_open(add(), NULL, NULL);
    assert_says(fail_once(experiment, "cudaMalloc", 2, cudaErrorMemoryAllocation),
                "ran out of memory");
    set("POSE_FAIL_STAYS", "1");
    assert_says(fail_once(experiment, "cuLaunchKernel", 2, cudaErrorLaunchFailure),
                "kernel trapped");
    assert_says(fail_once(experiment, "cudaDeviceSynchronize", 3, cudaErrorLaunchTimeout),
                "watchdog");
    set("POSE_FAIL_STAYS", "always");
    g_unsetenv("POSE_FAIL_CALL");
    set("POSE_FAIL_AT", "40");
    set("POSE_FAIL_WITH", text_of("%d", cudaErrorNoDevice));
    write_file("calls", "");
    g_autoptr(Dispatcher) dispatcher = dispatcher_of_few_samples();
    g_autoptr(Run) first = measure(dispatcher, experiment, "sync=on"),
                   second = measure(dispatcher, experiment, "pinned=on");
    assert_says(complaint_of(first), "cudaErrorNoDevice");
    assert_says(complaint_of(second), "the GPU was lost");
}

// WARPWATCH_TEST_STRIDE=1 tries every call, which takes a minute or two.
TEST("posing", a_failure_at_any_call_is_reported) {
    pose_as("h100");
    g_autoptr(Experiment) experiment = experiment_open(add(), NULL, NULL);
    int at = 1;
    for (const char *complaint; (complaint = fail_once(experiment, NULL, at, cudaErrorUnknown));) {
        assert_says(complaint, "unknown error");
        at += rounds("WARPWATCH_TEST_STRIDE", 1 + at / 3);
    }
    g_assert_cmpint(at, >, 50);
}

// ---- Systems, which need no card ----

TEST("posing", a_control_group_limits_the_room) {
    g_mkdir_with_parents("proc/self", 0700);
    g_mkdir_with_parents("sys/fs/cgroup/job/step", 0700);
    g_mkdir_with_parents("sys/fs/cgroup/memory/job", 0700);
    write_file("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    8 kB\n");
    g_assert_cmpfloat(room_bytes("."), ==, 8192);
    write_file("proc/self/cgroup", "0::/job/step\n");
    write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
    write_file("sys/fs/cgroup/job/memory.max", "5000\n");
    write_file("sys/fs/cgroup/job/memory.current", "3000\n");
    write_file("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 500\n");
    g_assert_cmpfloat(room_bytes("."), ==, 2500);
    write_file("proc/self/cgroup", "5:cpu:/\n4:memory:/job\n");
    write_file("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4000\n");
    g_assert_cmpfloat(room_bytes("."), ==, 4000);
}

// A write through a link in another folder raises no event in the script's own.
TEST("posing", a_save_that_raises_no_event_is_noticed) {
    g_mkdir_with_parents("elsewhere", 0700);
    g_assert_cmpint(link(add(), "elsewhere/add.lua"), ==, 0);
    g_autoptr(Screen) screen = EXPLORE("add.lua", "--source", "cpu");
    screen_wait(screen, "All 1,000 results match");
    assert_outcome(RUN("sh", "-c", "printf %s \"$0\" > elsewhere/add.lua",
                       replace(small_script, "size = 1000", "size = 1234")),
                   0, "");
    screen_wait(screen, "All 1,234 results match");
}

TEST("posing", nvrtc_finds_its_builtins_outside_the_loaders_path) {
    if (need_program("readelf"))
        assert_outcome(RUN("readelf", "-d", in_build("warpwatch-worker")), 0, "\\(RPATH\\)");
}

TEST("posing", older_cards_grant_shared_memory_in_larger_units) {
    Device t4 = {.arch = 75,
                 .sms = 40,
                 .threads_per_sm = 1024,
                 .blocks_per_sm = 16,
                 .registers_per_sm = 65536,
                 .shared_per_sm = 65536};
    Kernel kernel = {.registers = 16, .shared_bytes = 4900};
    g_assert_cmpint(device_occupancy(&t4, launch_needs(&kernel, &(Op){.block = {32, 1, 1}})).blocks,
                    ==, 12);
}

static double phase_or_none(Outcome outcome, const char *phase) {
    const json_t *phases = json_object_get(outcome.json, "phases");
    return json_number(json_object_get(phases, phase), "stopwatch_ms");
}

// As written there is one sample of each bar, so the sum is exact.
TEST("posing", allocation_has_a_bar_that_the_route_includes) {
    static const char *const parts[] = {"copy_in", "kernel", "copy_out", "allocation",
                                        "other_calls"};
    if (!need_program("nvcc")) return;
    pose_as("h100");
    const char *program =
        write_file("loop.cu", read_file(in_source("tests/cases/calls/alloc-in-a-helper.cu")));
    Outcome written = MEASURE(program, "--set", "warmup=off"), replayed = MEASURE(program);
    double sum_ms = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) sum_ms += phase_or_none(written, parts[i]);
    g_assert_cmpfloat(phase_or_none(written, "allocation"), >, 0);
    g_assert_cmpfloat_with_epsilon(sum_ms, phase_or_none(written, "total"), 1e-6 * sum_ms);
    assert_says(replayed.out, "\"phases\": \"replayed\"");
    g_assert_cmpfloat(phase_or_none(replayed, "allocation"), >, 0);
    g_assert_cmpfloat(phase_or_none(replayed, "total"), >, phase_or_none(replayed, "allocation"));
}
