// The time of a whole grid, from a few waves on its busiest multiprocessor.
#pragma once

#include "estimate/sm.h"

typedef struct {
    double cycles;
    double start_cycles; // The least that starting the blocks takes.
    double scale;        // From the blocks that were followed to all of the multiprocessor's.
    SmOutcome followed;
} GridTime;

GridTime grid_time(const KernelPaths *paths, const LaunchTraffic *traffic, LineCure cure);

static inline void grid_time_clear(GridTime *time) {
    sm_outcome_clear(&time->followed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GridTime, grid_time_clear)
