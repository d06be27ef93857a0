// A traced sample as spans in lanes, for the screen and for reports.
#pragma once

#include "model/run.h"

enum { LANE_WATCHES, LANE_CPU, LANE_GPU }; // Stream n is lane LANE_GPU + n.

typedef struct {
    int lane, watch; // A wait's watch is WATCH_NONE.
    const char *title;
    double start_ms, end_ms;
} Span;

// An array of Span, empty without a trace. A stopwatch's span runs from its start to its stop.
GArray *timeline_spans(const Run *run);
// Free with g_free.
char *timeline_lane_title(const Run *run, int lane);
