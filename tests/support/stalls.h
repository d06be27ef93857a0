// Edits to a kernel while the simulator is stalled.
#pragma once

#include "support/support.h"

// A vector add whose every thread first goes round a loop.
Experiment *looping_add(int size, int turns);
// Measures it as a watched run, since only those get a first look.
Run *measure_watched(Dispatcher *dispatcher, Experiment *experiment, const char *assignment);
bool has_bars(const Run *run);

// Stops the simulator's process and measures `edited`. Asserts that bars come, then that
// simulator's counts, and the verdict. Returns the kernel's stopwatch in the first bars, in ms.
double edit_while_simulator_stalls(Dispatcher *dispatcher, Experiment *edited, Settings *settings,
                                   const char *verdict);
