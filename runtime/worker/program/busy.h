// From the work that CUPTI saw in a program to the busy column and the timeline.
#pragma once

#include "model/product/times.h"

typedef struct {
    Interval interval; // Its op is negative when the plan has left it out.
    int watch;
    gint64 more_ns; // Of like work that was only added up.
} Work;

// Adds each bar's busy time: the union of its intervals. It sorts `works`, an array of Work.
void busy_add_sample(Times *times, GArray *works);
// Replaces the timeline with the start of these calls, an array of Interval, and their work.
void busy_set_timeline(Times *times, const GArray *calls, const GArray *works);
