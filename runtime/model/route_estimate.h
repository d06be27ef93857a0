// What a run's bars would read on a card that is not here: its plan's calls, walked along their
// stream order with the kernels' estimates and the card's profile. docs/estimates.md has the
// method.
//
// It is kept apart from the run's `times`, which hold measurements alone, and is never recorded.
#pragma once

#include "base/units.h"
#include "model/plan/plan.h"
#include "model/product/capture.h"
#include "model/product/times.h"

// One bar. Each figure is NaN where there is none, as for the host, which is always measured.
typedef struct {
    double stopwatch_ms, busy_ms;
    double low_ms, high_ms;           // The range of the stopwatch, or where it has none, of busy.
    double busy_low_ms, busy_high_ms; // The range of busy.
} BarEstimate;

// One op of the plan's `program`.
typedef struct {
    double call_start_ms, call_ms; // On the host, from the start of the program.
    double work_start_ms, busy_ms; // On the card. `busy_ms` is 0 for a call that gives it no work.
} OpEstimate;

typedef struct RouteEstimate RouteEstimate;

void route_estimate_free(RouteEstimate *estimate);

typedef struct Run Run;

// Works it out anew, from the products that the run has by now.
void run_update_estimate(Run *run);

// These take a NULL run, which has no estimate.

// Whether its bars for the GPU are estimates, because nothing measured them. A measured run may
// have an estimate too, which only explains it.
bool run_is_estimated(const Run *run);
BarEstimate run_estimate(const Run *run, int watch);
Stats run_estimated_stats(const Run *run, Column column, int watch);
// `op` is one of the plan's `program`. All NaN where there is no estimate.
OpEstimate run_op_estimate(const Run *run, const Op *op);
// "NVIDIA H100 80GB HBM3", or NULL.
const char *run_estimate_card(const Run *run);
// A figure of the route on the card in use, by its name in estimate/route_figures.h and read as
// card_route reads it; NaN where the run has no profile.
double run_card_figure(const Run *run, const char *name, double x);

// What a bar shows: the measurement, or in an estimated run the estimate. That has `estimated` set,
// a count of 1, and its range in place of the quartiles. The host's bar is measured in either.
Stats run_shown_stats(const Run *run, Column column, int watch);
double run_shown_ms(const Run *run, Column column, int watch);
// A time of the GPU's that came of those, marked if it is an estimate.
Figure run_time_text(const Run *run, double ms);

// In the same way, for a run that is not NULL: its timeline, and the entries of its capture, whose
// strings stay the capture's.
const Trace *run_shown_trace(const Run *run);
Stopwatch run_shown_stopwatch(const Run *run, guint index);
CapturedCall run_shown_call(const Run *run, guint index);
