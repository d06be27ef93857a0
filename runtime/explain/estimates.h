// Estimates in a learner's words: what limits a kernel, and how far the figures may be believed.
// Each string is the caller's to g_free, and is NULL when there is nothing to say.
#pragma once

#include "model/run.h"

// Its first launch that counts towards a bar, or NULL.
const Op *estimates_timed_launch(const Run *run, const InspectedKernel *kernel);
// Whether a kernel's estimate may speak for its bar: with no GPU, or where the bar was measured on
// the profile's own card and lies within the estimate's range.
bool estimates_explain(const Run *run, const InspectedKernel *kernel);
// Of those that it may, the timed kernel that takes longest; or NULL.
const InspectedKernel *estimates_main_kernel(const Run *run);
// The line with the greatest share of its time, or NULL.
const KernelLine *estimates_main_line(const InspectedKernel *kernel);

// "blur is limited by the L1 cache: line 18 takes about 70% of its time." Takes NULL.
char *estimates_limit(const InspectedKernel *kernel);
// What that limit is, and what helps against it. Static.
const char *estimates_limit_background(TimeLimit limit);

// These are for a run whose bars are estimates.
// What they leave out, or why one is missing.
char *estimates_gap(const Run *run);
// Where they come from.
char *estimates_method(const Run *run);
// "130 µs to 180 µs".
char *estimates_range(Stats stats);
