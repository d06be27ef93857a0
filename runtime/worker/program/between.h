// What a program's calls cost between its kernels.
#pragma once

#include "model/product/times.h"
#include "worker/program/history.h"

// The time in calls that give the GPU no work and wait for none.
typedef struct {
    gint64 allocation_ns, other_ns;
} TimeBetween;

typedef struct {
    TimeBetween as_written;
    // What a replay lacks. The kernels that a free waited for are in the replay, so not in this.
    TimeBetween beside_replay;
} CallCosts;

// Replaces the capture's `loops`. `traced` may be NULL.
CallCosts between_explain(Capture *capture, const History *plain, const History *traced,
                          const Sources *sources);
// Gives each of the two its bar, if it is long enough to matter.
void between_add_bars(Times *times, TimeBetween between);
// Makes the route's latest sample hold those bars too.
void between_lengthen_route(Times *times, TimeBetween between);
