// Which is faster, in words. A ratio is given only between times that verdict_bars_claim allows,
// and always of the stopwatch column. Each string is empty when there is nothing sound to say, and
// is the caller's to g_free.
#pragma once

#include "model/run.h"

// The GPU route against the host.
char *comparison_with_host(const Run *run);
// A run's labelled launches against one another.
char *comparison_of_labels(const Run *run);
// Both of those.
char *comparison_summary(const Run *run);
// A run against one that differs from it in one knob, which is not the size.
char *comparison_of_variants(const Run *run, const Run *other);
// "2.1× as long", "too close to call", or why there is no comparison.
char *comparison_of_runs(const Run *run, const Run *baseline, int watch);

// The bar by which variants are compared: the kernel, or the whole route where they differ in more
// than that. `runs` may have gaps.
int comparison_watch(const Run *const *runs, guint count);
