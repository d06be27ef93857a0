#include "explain/unfair_launch.h"

#include "explain/verdict.h"
#include "model/plan/waits.h"

#include <math.h>

// The first timed launch, if a copy in comes before it.
static const Op *launch_after_copy(const Plan *plan) {
    bool copied = false;
    FOR_EACH_OP (op, plan->program) {
        copied |= op->kind == OP_COPY_IN;
        if (op_traits(op->kind)->launches && op->watch != WATCH_NONE) return copied ? op : NULL;
    }
    return NULL;
}

static int count_calls(const Plan *plan, int watch) {
    int count = 0;
    FOR_EACH_OP (op, plan->program) count += op->watch == watch && op_traits(op->kind)->launches;
    return count;
}

// What its stopwatch holds beyond the GPU's work. The two come from different samples, so this
// only decides which column is compared, and is never shown.
static double overhead_ms(const Run *run, int watch) {
    double busy_ms = plan_unwaited(run->plan, watch) ? 0 : run_shown_ms(run, COLUMN_BUSY, watch);
    return run_shown_ms(run, COLUMN_STOPWATCH, watch) - busy_ms;
}

const Op *unfair_launch_find(const Run *run, int *other) {
    const Plan *plan = run->plan;
    const Op *first = launch_after_copy(plan);
    if (!first || first->watch < WATCH_LABEL || plan->cold || verdict_refused(run)) return NULL;
    // Equal launches are otherwise read well within this of each other.
    double least_ms = fmax(1.5e-3, 0.08 * run_shown_ms(run, COLUMN_STOPWATCH, first->watch));
    for (*other = WATCH_LABEL; *other < plan_watch_count(plan); ++*other) {
        bool alike = run_shown_stats(run, COLUMN_BUSY, *other).count > 0 &&
                     count_calls(plan, *other) == count_calls(plan, first->watch);
        if (alike && overhead_ms(run, first->watch) - overhead_ms(run, *other) > least_ms)
            return first;
    }
    return NULL;
}
