// Runs over every value of one knob, and what they show together.
#pragma once

#include "explain/scale.h"
#include "model/plan/knob.h"
#include "model/run.h"

typedef struct {
    const Knob *knob;
    GArray *values;  // Of Choice.
    GPtrArray *runs; // One for each value; NULL where it is still to be measured.
} Sweep;

Sweep *sweep_new(const Knob *knob);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

Choice sweep_value(const Sweep *sweep, guint index);
// The run at a position if it is complete, or NULL.
const Run *sweep_run(const Sweep *sweep, guint index);
// Whether it is over `size`, and so is drawn as curves and fitted.
bool sweep_is_over_size(const Sweep *sweep);
double sweep_size(const Sweep *sweep, guint index);
// The range of sizes, and a log scale that holds the times of the host, the route and the kernel.
Scale sweep_extent(const Sweep *sweep, double *least, double *most);
// A point's time where that can be believed, or NaN.
double sweep_ms(const Sweep *sweep, guint index, int watch);
// Whether its times for the GPU are estimates. All its runs have one source.
bool sweep_is_estimated(const Sweep *sweep);
// Whether all its runs are over and were on the CPU, with no estimate and no host function to time.
bool sweep_is_untimed(const Sweep *sweep);

// The bar by which its variants are compared.
int sweep_compared_watch(const Sweep *sweep);
// The first run that the others may be compared with, or NULL.
const Run *sweep_baseline(const Sweep *sweep, int watch);
// The fastest and the slowest variant in a sentence, which may be empty. Free with g_free.
char *sweep_summary(const Sweep *sweep);
