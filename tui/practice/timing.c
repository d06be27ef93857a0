#include "practice/timing.h"

#include "explain/verdict.h"

#include <math.h>

void timing_forget(Timing *timing, bool all) {
    if (timing->dispatcher) dispatcher_cancel(timing->dispatcher);
    timing->wants_solution = false;
    g_clear_pointer(&timing->own, run_unref);
    if (all || !run_is_complete(timing->solution)) g_clear_pointer(&timing->solution, run_unref);
}

void timing_clear(Timing *timing) {
    timing_forget(timing, true);
    dispatcher_free(timing->dispatcher);
}

// The tests have already looked inside the kernel, so the inspection is not asked for.
static Run *start(Timing *timing, const Exercise *exercise, const char *file) {
    Goal goal = 1U << PRODUCT_TIMES | 1U << PRODUCT_CHECK;
    g_autoptr(Experiment) experiment =
        experiment_open_around(exercise->experiment->path, file, NULL);
    return experiment ? dispatcher_start(timing->dispatcher, experiment, exercise->timing,
                                         SOURCE_GPU, goal)
                      : NULL;
}

void timing_start(Timing *timing, const Exercise *exercise, const char *file) {
    timing_forget(timing, false);
    if (!timing->dispatcher || dispatcher_gpu_problem(timing->dispatcher)) return;
    timing->own = start(timing, exercise, file);
    timing->wants_solution = exercise->solution && !timing->solution;
}

void timing_advance(Timing *timing, const Exercise *exercise) {
    if (!timing->wants_solution || !run_is_complete(timing->own)) return;
    timing->wants_solution = false;
    timing->solution = start(timing, exercise, exercise->solution);
}

double timing_ms(const Run *run) {
    if (!run_is_complete(run) || verdict_bars_claim(run, WATCH_KERNEL)) return NAN;
    return run_ms(run, COLUMN_BUSY, WATCH_KERNEL);
}
