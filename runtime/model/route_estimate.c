#include "model/route_estimate.h"

#include "model/run.h"

#include <math.h>

void route_estimate_free(RouteEstimate *estimate) {
    if (!estimate) return;
    g_free(estimate->card);
    g_free(estimate->ops);
    g_free(estimate);
}

bool run_is_estimated(const Run *run) {
    return run && run->estimate && run->source == SOURCE_CPU;
}

BarEstimate run_estimate(const Run *run, int watch) {
    if (!run || !run->estimate) return (BarEstimate){NAN, NAN, NAN, NAN, NAN, NAN};
    return run->estimate->bars[watch];
}

OpEstimate run_op_estimate(const Run *run, const Op *op) {
    if (!run || !run->estimate || !plan_has_in_program(run->plan, op))
        return (OpEstimate){NAN, NAN, NAN, NAN};
    return run->estimate->ops[op - run->plan->program.ops];
}

const char *run_estimate_card(const Run *run) {
    return run && run->estimate ? run->estimate->card : NULL;
}

Stats run_shown_stats(const Run *run, Column column, int watch) {
    if (!run) return stats_of_samples(NULL);
    if (!run_is_estimated(run) || watch == WATCH_HOST) return run_stats(run, column, watch);
    BarEstimate bar = run_estimate(run, watch);
    Stats stats = {bar.stopwatch_ms, bar.low_ms, bar.high_ms, .count = 1, .estimated = true};
    if (column == COLUMN_BUSY)
        stats = (Stats){bar.busy_ms, bar.busy_low_ms, bar.busy_high_ms, 1, .estimated = true};
    return isfinite(stats.median_ms) ? stats : stats_of_samples(NULL);
}

double run_shown_ms(const Run *run, Column column, int watch) {
    return run_shown_stats(run, column, watch).median_ms;
}

double run_card_figure(G_GNUC_UNUSED const Run *run, G_GNUC_UNUSED const char *name,
                       G_GNUC_UNUSED double x) {
    return NAN; // No run has a profile yet.
}
