#include "explain/sweep.h"

#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/verdict.h"

#include <math.h>

Sweep *sweep_new(const Knob *knob) {
    Sweep *sweep = g_new(Sweep, 1);
    *sweep =
        (Sweep){knob, knob_values(knob), g_ptr_array_new_with_free_func((GDestroyNotify)run_unref)};
    g_ptr_array_set_size(sweep->runs, (int)sweep->values->len);
    return sweep;
}

void sweep_free(Sweep *sweep) {
    if (!sweep) return;
    g_array_unref(sweep->values);
    g_ptr_array_unref(sweep->runs);
    g_free(sweep);
}

Choice sweep_value(const Sweep *sweep, guint index) {
    return g_array_index(sweep->values, Choice, index);
}

const Run *sweep_run(const Sweep *sweep, guint index) {
    const Run *run = g_ptr_array_index(sweep->runs, index);
    return run_is_complete(run) ? run : NULL;
}

bool sweep_is_over_size(const Sweep *sweep) {
    return g_str_equal(sweep->knob->name, "size");
}

double sweep_ms(const Sweep *sweep, guint index, int watch) {
    const Run *run = sweep_run(sweep, index);
    return run && verdict_trusts(run, watch) ? run_shown_ms(run, COLUMN_STOPWATCH, watch) : NAN;
}

double sweep_size(const Sweep *sweep, guint index) {
    return choice_number(sweep_value(sweep, index));
}

Scale sweep_extent(const Sweep *sweep, double *least, double *most) {
    double least_ms = INFINITY, most_ms = 0;
    *least = INFINITY;
    *most = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        *least = fmin(*least, sweep_size(sweep, i));
        *most = fmax(*most, sweep_size(sweep, i));
        const double times_ms[] = {sweep_ms(sweep, i, WATCH_HOST), sweep_ms(sweep, i, WATCH_TOTAL),
                                   sweep_ms(sweep, i, WATCH_KERNEL)};
        for (size_t k = 0; k < G_N_ELEMENTS(times_ms); k++) {
            least_ms = fmin(least_ms, times_ms[k]);
            most_ms = fmax(most_ms, times_ms[k]);
        }
    }
    *most = MAX(*most, 2 * *least);
    Scale times = scale_log(least_ms, most_ms);
    if (most_ms > 10 * times.low_ms) times.high_ms = most_ms;
    return times;
}

bool sweep_is_estimated(const Sweep *sweep) {
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (run_is_estimated(sweep_run(sweep, i))) return true;
    }
    return false;
}

bool sweep_is_untimed(const Sweep *sweep) {
    guint complete = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *attempt = sweep->runs->pdata[i], *run = sweep_run(sweep, i);
        if (!attempt || !attempt->done) return false;
        bool has_times = run && (run->source != SOURCE_CPU || run_is_estimated(run));
        if (has_times || (run && bars_has(run, WATCH_HOST))) return false;
        complete += run != NULL;
    }
    return complete > 0;
}

int sweep_compared_watch(const Sweep *sweep) {
    g_autofree const Run **runs = g_new(const Run *, sweep->runs->len + 1);
    for (guint i = 0; i < sweep->runs->len; i++) runs[i] = sweep_run(sweep, i);
    return comparison_watch(runs, sweep->runs->len);
}

const Run *sweep_baseline(const Sweep *sweep, int watch) {
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        if (run && !verdict_bars_claim(run, watch)) return run;
    }
    return NULL;
}

char *sweep_summary(const Sweep *sweep) {
    int watch = sweep_compared_watch(sweep);
    const Run *fastest = sweep_baseline(sweep, watch), *slowest = fastest;
    for (guint i = 0; fastest && i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        if (!run || verdict_bars_claim(run, watch)) continue;
        double ms = run_shown_ms(run, COLUMN_STOPWATCH, watch);
        if (ms < run_shown_ms(fastest, COLUMN_STOPWATCH, watch)) fastest = run;
        if (ms >= run_shown_ms(slowest, COLUMN_STOPWATCH, watch)) slowest = run;
    }
    return comparison_of_variants(fastest, slowest);
}
