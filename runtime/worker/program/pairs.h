// Finds a program's stopwatches. The shim sees each reading of a clock, but not which two are
// subtracted, so that is read from the source.
#pragma once

#include "worker/program/history.h"

// One round of one stopwatch.
typedef struct {
    const Call *start, *stop;
    Place start_place, stop_place; // Where the two paths part, and so not inside a shared helper.
    gint64 reading_ns;
} Pair;

// An array of Pair, by the order of their stops.
GArray *pairs_find(const History *history, const Sources *sources);
