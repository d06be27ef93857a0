// One run of a plan's program as an executor saw it, and the samples that come of it.
#pragma once

#include "model/plan/plan.h"
#include "model/product/busy.h"
#include "model/product/times.h"

typedef struct {
    gint64 began_ns, ended_ns; // Of its call. A graph's body has none.
    gint64 event_ns;           // With events, a stopwatch's time after the first stopwatch.
    bool skipped;              // Host code, or its stopwatch, that is timed elsewhere.
    bool refused;              // A launch or a graph that queued nothing.
} OpTiming;

typedef struct {
    const Plan *plan;
    OpTiming *ops;     // One for each op of its program.
    gint64 drained_ns; // When the wait after the last one returned.
} Execution;

// Adds one sample of the stopwatch column.
void execution_add_stopwatches(const Execution *execution, Times *times);
// Whether this op of its program gave the GPU work.
bool execution_op_worked(const Execution *execution, const Op *op);
// A span of the work of the op at this place in its program.
BusySpan execution_span(const Execution *execution, int place, gint64 start_ns, gint64 end_ns);
// Adds one sample of the busy column, and replaces the timeline. `traced` is an array of
// TracedWork, each tagged with its op's place counted from 1. A sample that lacks some op's work is
// left out, never guessed at. Returns false if it lacks all of it.
bool execution_add_trace(const Execution *execution, GArray *traced, Times *times);
// Replaces the timeline with one that has no GPU lane.
void execution_set_calls(const Execution *execution, Trace *trace);
