// Lines through a sweep over size, and the size from which the GPU pays.
#pragma once

#include "explain/sweep.h"

// time = fixed_ms + each_ms × size. Both are NaN with fewer than two points.
typedef struct {
    double fixed_ms, each_ms;
} Fit;

// Least squares on the relative errors, so that small sizes count as much as large ones. NaN times
// are left out.
Fit fit_line(const double *sizes, const double *times_ms, guint count);

typedef struct {
    double least, most;
} SizeRange;

// The sizes that decide whether the GPU pays: the two around the crossing, or else the largest.
SizeRange sweep_deciding_sizes(const Sweep *sweep);
// Caches bend the curves, so that one line cannot suit every size. The fixed cost comes from them
// all, and the cost of an element from the deciding sizes.
Fit sweep_fit(const Sweep *sweep, int watch);
Figure sweep_fit_text(Fit fit);
// The size from which the GPU route beats the host, or NaN; *reason says which in words. Free it
// with g_free.
double sweep_break_even(const Sweep *sweep, char **reason);
