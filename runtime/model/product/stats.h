// Statistics of samples, and the rule for when there are enough.
#pragma once

#include "base/units.h"

#include <stdbool.h>

typedef struct {
    double median_ms;       // NaN when there are no samples.
    double low_ms, high_ms; // The quartiles.
    int count;
    bool estimated; // It is no measurement, and `low_ms` and `high_ms` are its range.
} Stats;

// Samples are an array of gint64 nanoseconds, which may be NULL.
Stats stats_of_samples(const GArray *samples_ns);
// Its median, marked if it is an estimate.
Figure stats_text(Stats stats);
// Half the distance between the quartiles, as a fraction of the median.
double stats_spread(Stats stats);
// Whether the two lie too close together to say which is faster.
bool stats_overlap(Stats a, Stats b);
// How many of the first samples turn out to have been warm-up: half of them while the times are
// clearly falling.
guint stats_count_warm_up(const GArray *samples_ns, double elapsed_ms);
// Whether to stop sampling, given each stopwatch's statistics and the time that sampling has taken.
bool stats_suffice(const Stats *stopwatches, int count, double elapsed_ms);
