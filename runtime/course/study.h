// Everything that one step needs measured: its own run, the step that it compares with, and its
// sweep.
#pragma once

#include "client/dispatcher.h"
#include "course/claim.h"

// Finds the run for some settings, starting it or not as the caller sees fit. The result is
// borrowed, and may be NULL.
typedef Run *RunFinder(const Settings *settings, void *data);

// A sweep around `settings`, with whatever runs the finder gives.
Sweep *study_sweep(const Knob *knob, const Settings *settings, RunFinder *find, void *data);
// Fills in a step's evidence, and returns whether all of it is there. *sweep is the caller's to
// free.
bool study_step(Experiment *experiment, const Step *step, RunFinder *find, void *data,
                Evidence *evidence, Sweep **sweep);

// A finder that measures and waits, and remembers what it has measured. For the commands.
typedef struct {
    Dispatcher *dispatcher;
    Experiment *experiment;
    Source source; // Fixed by the first run, so that no comparison crosses sources.
    GPtrArray *runs;
} Bench;

Bench bench_start(Dispatcher *dispatcher, Experiment *experiment, Source source);
void bench_clear(Bench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)
Run *bench_find(const Settings *settings, void *data);
// The first error among its runs, or NULL.
const GError *bench_error(const Bench *bench);
