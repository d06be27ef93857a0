#include "model/product/stats.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, guint count, double fraction) {
    double place = fraction * (count - 1);
    guint below = (guint)place, above = MIN(below + 1, count - 1);
    return sorted[below] + (sorted[above] - sorted[below]) * (place - below);
}

static Stats stats_of_range(const GArray *samples_ns, guint first, guint count) {
    if (count == 0) return (Stats){NAN, NAN, NAN, 0};
    g_autofree double *sorted = g_new(double, count);
    for (guint i = 0; i < count; i++)
        sorted[i] = (double)g_array_index(samples_ns, gint64, first + i) / 1e6;
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return (Stats){quantile(sorted, count, 0.5), quantile(sorted, count, 0.25),
                   quantile(sorted, count, 0.75), (int)count};
}

Stats stats_of_samples(const GArray *samples_ns) {
    return stats_of_range(samples_ns, 0, samples_ns ? samples_ns->len : 0);
}

Figure stats_text(Stats stats) {
    return stats.estimated ? units_estimate(stats.median_ms) : units_time(stats.median_ms);
}

double stats_spread(Stats stats) {
    return stats.median_ms == 0 ? 0 : (stats.high_ms - stats.low_ms) / 2 / stats.median_ms;
}

bool stats_overlap(Stats a, Stats b) {
    return a.low_ms <= b.high_ms && b.low_ms <= a.high_ms;
}

guint stats_count_warm_up(const GArray *samples_ns, double elapsed_ms) {
    enum { LEAST_HALF = 4, LONGEST_WARM_UP_MS = 250 };
    guint count = samples_ns ? samples_ns->len : 0, half = count / 2;
    if (half < LEAST_HALF || elapsed_ms >= LONGEST_WARM_UP_MS) return 0;
    Stats early = stats_of_range(samples_ns, 0, half);
    Stats late = stats_of_range(samples_ns, half, count - half);
    return early.median_ms > 1.05 * late.median_ms && !stats_overlap(early, late) ? half : 0;
}

// The standard error of a median is about 0.93 interquartile ranges over the root of the count.
static bool is_precise(Stats stats) {
    double error_ms = 0.93 * (stats.high_ms - stats.low_ms) / sqrt(stats.count);
    return error_ms <= 0.01 * stats.median_ms || error_ms <= 0.05e-3;
}

bool stats_suffice(const Stats *stopwatches, int count, double elapsed_ms) {
    // The slower the samples, the fewer are worth waiting for.
    static const struct {
        int samples;
        double elapsed_ms;
    } caps[] = {{200, 0}, {15, 45}, {7, 250}, {3, 1000}, {1, 4000}};
    int samples = 0;
    bool precise = true;
    for (int i = 0; i < count; i++) {
        samples = MAX(samples, stopwatches[i].count);
        precise &= stopwatches[i].count == 0 || is_precise(stopwatches[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        if (samples >= caps[i].samples && elapsed_ms >= caps[i].elapsed_ms) return true;
    }
    return samples == 0 || (samples >= 15 && precise);
}
