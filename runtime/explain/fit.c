#include "explain/fit.h"

#include "explain/verdict.h"

#include <math.h>

Fit fit_line(const double *sizes, const double *times_ms, guint count) {
    double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
    guint used = 0;
    for (guint i = 0; i < count; i++) {
        if (!(times_ms[i] > 0)) continue;
        double weight = 1 / (times_ms[i] * times_ms[i]);
        weights += weight;
        x += weight * sizes[i];
        y += weight * times_ms[i];
        xx += weight * sizes[i] * sizes[i];
        xy += weight * sizes[i] * times_ms[i];
        used++;
    }
    if (used < 2) return (Fit){NAN, NAN};
    double slope = (weights * xy - x * y) / (weights * xx - x * x),
           fixed = (y - slope * x) / weights;
    // Neither cost can be negative; where noise says otherwise, the best line lies on that
    // boundary.
    if (slope < 0) return (Fit){y / weights, 0};
    return fixed < 0 ? (Fit){0, xy / xx} : (Fit){fixed, slope};
}

static bool is_within(SizeRange range, double size) {
    return size >= range.least && size <= range.most;
}

static Fit fit_within(const Sweep *sweep, int watch, SizeRange range) {
    guint count = sweep->runs->len;
    g_autofree double *sizes = g_new(double, count + 1), *times_ms = g_new(double, count + 1);
    for (guint i = 0; i < count; i++) {
        sizes[i] = sweep_size(sweep, i);
        times_ms[i] = is_within(range, sizes[i]) ? sweep_ms(sweep, i, watch) : NAN;
    }
    return fit_line(sizes, times_ms, count);
}

// Who won where, among the sizes at which a speed-up may be claimed.
typedef struct {
    int compared;
    double lost;        // The largest size at which the host wins, or 0.
    double won;         // The smallest above that, where the GPU does; or infinity.
    const Run *largest; // The run at the largest size that the host wins.
} Race;

// How much longer the GPU route takes than the host, or NaN.
static double gap_ms(const Sweep *sweep, guint index) {
    const Run *run = sweep_run(sweep, index);
    if (!run || verdict_bars_claim(run, WATCH_HOST) || verdict_bars_claim(run, WATCH_TOTAL))
        return NAN;
    return sweep_ms(sweep, index, WATCH_TOTAL) - sweep_ms(sweep, index, WATCH_HOST);
}

static Race race_of(const Sweep *sweep) {
    Race race = {.won = INFINITY};
    for (guint i = 0; i < sweep->runs->len; i++) {
        race.compared += !isnan(gap_ms(sweep, i));
        if (!(gap_ms(sweep, i) >= 0) || sweep_size(sweep, i) < race.lost) continue;
        race.lost = sweep_size(sweep, i);
        race.largest = sweep_run(sweep, i);
    }
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (gap_ms(sweep, i) < 0 && sweep_size(sweep, i) > race.lost)
            race.won = MIN(race.won, sweep_size(sweep, i));
    }
    return race;
}

SizeRange sweep_deciding_sizes(const Sweep *sweep) {
    Race race = race_of(sweep);
    if (race.lost > 0 && isfinite(race.won)) return (SizeRange){race.lost, race.won};
    double largest = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (sweep_run(sweep, i)) largest = MAX(largest, sweep_size(sweep, i));
    }
    return (SizeRange){largest, largest};
}

Fit sweep_fit(const Sweep *sweep, int watch) {
    Fit fit = fit_within(sweep, watch, (SizeRange){0, INFINITY});
    SizeRange range = sweep_deciding_sizes(sweep);
    // The same least squares, for the slope alone.
    double xx = 0, xy = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        double size = sweep_size(sweep, i), ms = sweep_ms(sweep, i, watch);
        if (!is_within(range, size) || !(ms > 0)) continue;
        xx += size * size / (ms * ms);
        xy += size * (ms - fit.fixed_ms) / (ms * ms);
    }
    if (xx > 0 && !isnan(fit.each_ms)) fit.each_ms = fmax(xy / xx, 0);
    return fit;
}

Figure sweep_fit_text(Fit fit) {
    bool tiny = fit.each_ms < 1e-7;
    Figure text;
    g_snprintf(text.text, sizeof text.text, "%s + %s %s·n",
               fit.fixed_ms > 0 ? units_time(fit.fixed_ms).text : "0",
               units_number(fit.each_ms * (tiny ? 1e9 : 1e6)).text, tiny ? "ps" : "ns");
    return text;
}

static double crossing(Fit host, Fit gpu) {
    return host.each_ms > gpu.each_ms
               ? (gpu.fixed_ms - host.fixed_ms) / (host.each_ms - gpu.each_ms)
               : NAN;
}

// Pageable copies are the usual reason, and they are a choice, so "never" must not hide them.
static bool is_held_back_by_paging(const Run *run) {
    double copies_ms = fmax(run_shown_ms(run, COLUMN_STOPWATCH, WATCH_COPY_IN), 0) +
                       fmax(run_shown_ms(run, COLUMN_STOPWATCH, WATCH_COPY_OUT), 0);
    double rest_ms = run_shown_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL) - copies_ms;
    return !run->plan->pinned && copies_ms > 0 &&
           rest_ms < run_shown_ms(run, COLUMN_STOPWATCH, WATCH_HOST);
}

static char *why_never(const Sweep *sweep, Race race) {
    Fit host = sweep_fit(sweep, WATCH_HOST), gpu = sweep_fit(sweep, WATCH_TOTAL);
    bool paged = is_held_back_by_paging(race.largest);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Never breaks even%s", paged ? " with pageable copies" : "");
    if (gpu.each_ms >= host.each_ms) {
        g_string_append_printf(
            text, ": at %s, each element costs the GPU route %s ns and the host %s ns.",
            units_brief(race.lost).text, units_number(gpu.each_ms * 1e6).text,
            units_number(host.each_ms * 1e6).text);
    } else {
        g_string_append_printf(text, " in these sizes: the host still wins at %s elements.",
                               units_brief(race.lost).text);
    }
    if (paged) g_string_append(text, " Pinned copies may change that.");
    return g_string_free(text, false);
}

static char *why_no_race(const Sweep *sweep) {
    const char *need = "sound host and GPU times at two sizes or more";
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        bool has_times = run && (run->source != SOURCE_CPU || run_is_estimated(run));
        if (!has_times || !verdict_trusts(run, WATCH_HOST)) continue;
        if (run->times.host_by_kernel) {
            need = "host code to compare with, and the host bar is only the kernel on the CPU";
        } else if (run->plan->captured) {
            need = "host code to compare with, and a whole program's host bar is no baseline";
        } else if (verdict_of(run) == RESULT_UNCHECKED && !run->plan->launches_off) {
            need = "a result that is checked";
        }
    }
    return g_strdup_printf("No break-even size: it needs %s.", need);
}

static double find_break_even(const Sweep *sweep, Race race, char **reason) {
    bool is_estimated = sweep_is_estimated(sweep);
    if (race.compared < 2 || isinf(race.won)) {
        *reason = race.compared < 2 || !race.largest ? why_no_race(sweep) : why_never(sweep, race);
        return NAN;
    }
    if (race.lost == 0) {
        *reason = g_strdup_printf("The GPU route wins at every size %s, from %s elements up.",
                                  is_estimated ? "tried" : "measured", units_brief(race.won).text);
        return race.won;
    }
    // Where the fitted lines miss the measured crossing, the two points around it decide alone.
    SizeRange around = {race.lost, race.won};
    double size = crossing(sweep_fit(sweep, WATCH_HOST), sweep_fit(sweep, WATCH_TOTAL));
    if (!is_within(around, size))
        size =
            crossing(fit_within(sweep, WATCH_HOST, around), fit_within(sweep, WATCH_TOTAL, around));
    size = isnan(size) ? race.won : round(CLAMP(size, race.lost, race.won));
    *reason = g_strdup_printf("Breaks even near %s elements by the fit; %s, between %s and %s.",
                              units_brief(size).text, is_estimated ? "by the points" : "measured",
                              units_brief(race.lost).text, units_brief(race.won).text);
    return size;
}

double sweep_break_even(const Sweep *sweep, char **reason) {
    Race race = race_of(sweep);
    double size = find_break_even(sweep, race, reason);
    if (race.compared < 2 || !sweep_is_estimated(sweep)) return size;
    g_autofree char *found = *reason;
    *reason = g_strconcat(
        found, " The GPU's times are estimates, and the host's were measured here.", NULL);
    return size;
}
