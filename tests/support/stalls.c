#include "support/stalls.h"

#include "explain/verdict.h"

Experiment *looping_add(int size, int turns) {
    // No square leaves 2 when divided by 3, which the compiler cannot know. So it keeps the loop.
    const char *loop = text_of("unsigned h = i; for (int k = 0; k < %d; k++) h = h * h + k; "
                               "if (i < n && 1ull * h * h %% 3 != 2)",
                               turns);
    const char *large = replace(small_script, "size = 1000", text_of("size = %d", size));
    return experiment_open(write_file("add.lua", replace(large, "if (i < n)", loop)), NULL, NULL);
}

static void ignore_message(G_GNUC_UNUSED void *nothing) {}

Run *measure_watched(Dispatcher *dispatcher, Experiment *experiment, const char *assignment) {
    dispatcher_listen(dispatcher, ignore_message, NULL);
    return measure(dispatcher, experiment, assignment);
}

bool has_bars(const Run *run) {
    return times_count(&run->times, COLUMN_STOPWATCH, WATCH_KERNEL) > 0;
}

static GPid simulator_process(void) {
    g_autoptr(GArray) children = own_processes("^warpwatch-child");
    for (guint i = 0; i < children->len; i++) {
        GPid pid = g_array_index(children, GPid, i);
        if (says(RUN("xargs", "-0a", text_of("/proc/%d/cmdline", pid)).out, "--child simulator"))
            return pid;
    }
    return 0;
}

double edit_while_simulator_stalls(Dispatcher *dispatcher, Experiment *edited, Settings *settings,
                                   const char *verdict) {
    GPid simulator = simulator_process();
    g_assert_cmpint(simulator, >, 0);
    kill(simulator, SIGSTOP);
    g_autoptr(Run) run = dispatcher_start(dispatcher, edited, settings, SOURCE_GPU, GOAL_MEASURE);
    while (!run->done && !has_bars(run)) g_main_context_iteration(NULL, true);
    g_assert_null(run->inspection);
    double first_ms = times_stats(&run->times, COLUMN_STOPWATCH, WATCH_KERNEL).median_ms;
    kill(simulator, SIGCONT);
    while (!run->done) g_main_context_iteration(NULL, true);
    assert_says(keep(verdict_reason(run)), verdict);
    g_assert_nonnull(run->inspection);
    // It would have been replaced if the bars had waited out its time limit.
    g_assert_cmpint(simulator_process(), ==, simulator);
    return first_ms;
}
