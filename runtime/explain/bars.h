// A run as the rows of a bar chart, for the screen, the text output and reports alike.
#pragma once

#include "model/run.h"

typedef struct {
    int watch;
    const char *title;
    Stats stopwatch, busy;
    const char *caveat; // Why the stopwatch does not measure the work, or NULL.
    // Over the busy time. NaN when the script does not say how much work there is.
    double gb_per_s, gflop_per_s;
} Bar;

// Whether the plan has this phase, measured or not.
bool bars_has(const Run *run, int watch);
// As it is shown, so with estimates in a run that has no GPU's times.
Bar bars_one(const Run *run, int watch);
// For members that may hold only the one or the other. These have no caveat.
Bar bars_measured(const Run *run, int watch);
Bar bars_estimated(const Run *run, int watch);
// The rows in order, as an array of Bar. Start-up comes last.
GArray *bars_of(const Run *run);
// Whether the GPU route is the kernel alone, so that its bar would only repeat that one.
bool bars_route_repeats(const Run *run);
// The length to draw: the stopwatch, or the busy time where the phase has none.
Stats bar_stats(const Bar *bar);
double bar_ms(const Bar *bar);
// What a scale must hold of it, with an estimate's range.
double bar_reach_ms(Stats stats);
// Whether the scale should leave this bar out. Beside estimates, a host bar that is no baseline
// would only dwarf them.
bool bars_may_overrun(const Run *run, int watch);
// The measured bus rate, or NaN.
double bars_bus_gbs(const Run *run);
// That, or beside estimates the profile's.
double bars_shown_bus_gbs(const Run *run);

// Each of these is a line of prose, empty if there is nothing sound to say. Free with g_free.
// Rates against their ceilings, and the column that they come from.
char *bars_rates(const Run *run);
// The spread and the number of samples.
char *bars_method(const Run *run);
