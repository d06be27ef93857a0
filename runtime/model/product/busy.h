// From the work that the GPU did to the busy column and the timeline.
#pragma once

#include "model/product/times.h"

typedef struct {
    Interval interval; // Its op is negative when the plan has left it out.
    int watch;
    gint64 more_ns; // Of like work that was only added up.
} BusySpan;

// Adds each bar's busy time: the union of its spans. It sorts `spans`, an array of BusySpan.
void busy_add_sample(Times *times, GArray *spans);
// Replaces the timeline with the start of these calls, an array of Interval, and their sorted
// spans.
void busy_set_timeline(Trace *trace, const GArray *calls, const GArray *spans);
