// Hands out an inspection's estimates to the launches of a route, in their order.
#pragma once

#include "estimate/profile.h"
#include "model/inspection/inspection.h"
#include "model/route/walk.h"

typedef struct {
    const RunEstimate *estimate; // NULL when there is none.
    const CardProfile *card;
    int run;         // The next in the estimate's `order`,
    long long taken; // and how many of its launches have been handed out.
    gint64 *claimed; // For each of its `launches`, how many.
} KernelTimes;

// `inspection` may be NULL.
KernelTimes kernel_times_new(const Inspection *inspection, const CardProfile *card);
void kernel_times_clear(KernelTimes *times);

// `cold_share` is how much of its data is not in L2, though the
// estimate took it to be.
KernelTime kernel_times_take(KernelTimes *times, const char *kernel, Index3 grid, Index3 block,
                             double cold_share);
// A program's log does not say what a graph holds. So each of its launches gets an equal part of
// the kernels that no plain launch has taken, and *nodes gets how many those are.
KernelTime kernel_times_of_graph(const KernelTimes *times, gint64 graph_launches, int *nodes);
