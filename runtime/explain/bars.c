#include "explain/bars.h"

#include "explain/verdict.h"
#include "model/plan/waits.h"
#include "model/route_estimate.h"

#include <math.h>

bool bars_has(const Run *run, int watch) {
    if (watch == WATCH_STARTUP) return run->plan->cold;
    if (watch >= WATCH_ALLOCATION) return run_shown_stats(run, COLUMN_STOPWATCH, watch).count > 0;
    if (watch == WATCH_HOST)
        return ops_find(run->plan->native, OP_HOST) ||
               run_stats(run, COLUMN_BUSY, WATCH_HOST).count;
    FOR_EACH_OP (op, run->plan->program) {
        if (op_counts_towards(op, watch)) return true;
    }
    return false;
}

// NaN for a launch whose script does not say, which spoils any sum that it is part of.
static double bytes_moved(const Plan *plan, const Op *op) {
    if (op_traits(op->kind)->launches) return op->bytes > 0 ? op->bytes : NAN;
    // A copy within the device both reads and writes its memory.
    return (op->kind == OP_COPY_DEVICE ? 2 : 1) * (double)op_copy_bytes(plan, op);
}

static void add_rates(const Run *run, Bar *bar) {
    double bytes = 0, flops = 0;
    FOR_EACH_OP (op, run->plan->program) {
        if (!op_counts_towards(op, bar->watch) || bar->watch == WATCH_TOTAL) continue;
        bytes += bytes_moved(run->plan, op);
        flops += op->flops > 0 ? op->flops : NAN;
    }
    bool copies = bar->watch == WATCH_COPY_IN || bar->watch == WATCH_COPY_OUT;
    bool sound = bar->busy.median_ms > 0 && (copies || verdict_of(run) <= RESULT_UNCHECKED);
    bar->gb_per_s = sound && bytes > 0 ? bytes / bar->busy.median_ms / 1e6 : NAN;
    bar->gflop_per_s = sound && flops > 0 ? flops / bar->busy.median_ms / 1e6 : NAN;
}

static Bar bar_from(const Run *run, int watch, Stats (*stats)(const Run *, Column, int)) {
    Bar bar = {watch, plan_watch_title(run->plan, watch), stats(run, COLUMN_STOPWATCH, watch),
               stats(run, COLUMN_BUSY, watch)};
    add_rates(run, &bar);
    return bar;
}

Bar bars_one(const Run *run, int watch) {
    Bar bar = bar_from(run, watch, run_shown_stats);
    const Op *refused = verdict_refused(run);
    if (watch == WATCH_HOST) {
        bool by_kernel = run->times.host_by_kernel;
        if (by_kernel) bar.title = "CPU kernel";
        bool by_events = run->plan->events && !run->plan->captured && run->source != SOURCE_CPU;
        if (by_events && !by_kernel) bar.caveat = "by events";
    } else if (refused && watch != WATCH_TOTAL && op_counts_towards(refused, watch)) {
        bar.caveat = "refused";
    } else if (plan_unwaited(run->plan, watch) && bar.stopwatch.count) {
        bar.caveat = "not waited";
    } else if (plan_backlog(run->plan, watch) && bar.stopwatch.count) {
        bar.caveat = "behind other work";
    }
    return bar;
}

Bar bars_measured(const Run *run, int watch) {
    return bar_from(run, watch, run_stats);
}

Bar bars_estimated(const Run *run, int watch) {
    return bar_from(run, watch, run_estimated_stats);
}

static bool has_unlabelled_work(const Plan *plan) {
    FOR_EACH_OP (op, plan->program) {
        if (op_traits(op->kind)->works && op->watch == WATCH_KERNEL) return true;
    }
    return false;
}

static void add_bar(GArray *bars, const Run *run, int watch) {
    if (!bars_has(run, watch)) return;
    Bar bar = bars_one(run, watch);
    g_array_append_val(bars, bar);
}

GArray *bars_of(const Run *run) {
    GArray *bars = g_array_new(false, false, sizeof(Bar));
    add_bar(bars, run, WATCH_HOST);
    add_bar(bars, run, WATCH_COPY_IN);
    if (has_unlabelled_work(run->plan)) add_bar(bars, run, WATCH_KERNEL);
    for (int watch = WATCH_LABEL; watch < plan_watch_count(run->plan); watch++)
        add_bar(bars, run, watch);
    static const int last[] = {WATCH_COPY_OUT, WATCH_ALLOCATION, WATCH_OTHER_CALLS, WATCH_TOTAL,
                               WATCH_STARTUP};
    for (size_t i = 0; i < G_N_ELEMENTS(last); i++) add_bar(bars, run, last[i]);
    return bars;
}

bool bars_route_repeats(const Run *run) {
    return bars_has(run, WATCH_KERNEL) && plan_watch_count(run->plan) == WATCH_LABEL &&
           !bars_has(run, WATCH_COPY_IN) && !bars_has(run, WATCH_COPY_OUT) &&
           !bars_has(run, WATCH_ALLOCATION) && !bars_has(run, WATCH_OTHER_CALLS) &&
           !json_array_size(run->plan->streams);
}

Stats bar_stats(const Bar *bar) {
    return bar->stopwatch.count ? bar->stopwatch : bar->busy;
}

double bar_ms(const Bar *bar) {
    return bar_stats(bar).median_ms;
}

double bar_reach_ms(Stats stats) {
    const double most = 1.5; // A wider range runs off the scale.
    return stats.estimated ? fmin(stats.high_ms, most * stats.median_ms) : stats.median_ms;
}

bool bars_may_overrun(const Run *run, int watch) {
    if (watch != WATCH_HOST || isnan(run_shown_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL)))
        return false;
    return run_is_estimated(run) && (run->times.host_by_kernel || run->plan->captured);
}

double bars_bus_gbs(const Run *run) {
    return run->times.bus_mbs > 0 ? run->times.bus_mbs / 1000 : NAN;
}

double bars_shown_bus_gbs(const Run *run) {
    const double bytes = 64.0 * MIB;
    if (!run_is_estimated(run)) return bars_bus_gbs(run);
    return bytes / run_card_figure(run, "in_pinned_busy_us_by_bytes", bytes) / 1e3;
}

static void append_ceiling(GString *text, double ceiling, const char *unit, const char *whose) {
    g_string_append_printf(text, " %s", unit);
    if (isfinite(ceiling))
        g_string_append_printf(text, " (%s %s)", whose, units_number(ceiling).text);
}

char *bars_rates(const Run *run) {
    GString *text = g_string_new(NULL);
    Bar in = bars_one(run, WATCH_COPY_IN), out = bars_one(run, WATCH_COPY_OUT),
        kernel = bars_one(run, WATCH_KERNEL);
    if (isfinite(in.gb_per_s))
        g_string_append_printf(text, "in %s", units_number(in.gb_per_s).text);
    if (isfinite(out.gb_per_s))
        g_string_append_printf(text, "%sout %s", text->len ? ", " : "",
                               units_number(out.gb_per_s).text);
    if (text->len) append_ceiling(text, bars_shown_bus_gbs(run), "GB/s", "bus");
    const Device *card = device_card(&run->device);
    bool flops = isfinite(kernel.gflop_per_s);
    if (flops || isfinite(kernel.gb_per_s)) {
        g_string_append_printf(text, "%skernel %s", text->len ? " · " : "",
                               units_number(flops ? kernel.gflop_per_s : kernel.gb_per_s).text);
        append_ceiling(text, flops ? device_gflops(card) : device_memory_gbs(card),
                       flops ? "GFLOP/s" : "GB/s", "rated");
    }
    if (text->len) g_string_prepend(text, run_is_estimated(run) ? "Busy, by estimate: " : "Busy: ");
    return g_string_free(text, false);
}

char *bars_method(const Run *run) {
    if (run_is_estimated(run)) return g_strdup("");
    Stats stats = run_stats(run, COLUMN_STOPWATCH, WATCH_TOTAL);
    if (!stats.count) stats = run_stats(run, COLUMN_STOPWATCH, WATCH_HOST);
    if (stats.count <= 1) return g_strdup(stats.count ? "1 sample" : "");
    double percent = 100 * stats_spread(stats);
    return g_strdup_printf("±%.*f%%, %d samples%s", percent < 0.95, percent, stats.count,
                           run->times.others ? ", shared" : "");
}
