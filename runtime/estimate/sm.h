// One multiprocessor, followed instruction by instruction, with its share of L2 and the memory.
//
// The warp that is ready first goes next. Each scheduler, pipe and stage of memory is a queue that
// serves in order of arrival, so an instruction costs a few additions and no cycle is ever stepped.
#pragma once

#include "estimate/replay.h"

// clang-format off
typedef enum {
    // Each scheduler has its own of these,
    UNIT_ISSUE, UNIT_INTEGER, UNIT_MULTIPLY, UNIT_FLOAT, UNIT_DOUBLE, UNIT_SPECIAL, UNIT_TENSOR,
    // and the multiprocessor one of these. The last are the stages of memory, in their order.
    UNIT_BARRIER, UNIT_CONSTANT, UNIT_L1, UNIT_PORT, UNIT_L2, UNIT_HOT, UNIT_DRAM,
    UNIT_COUNT,
} SmUnit;
// clang-format on

typedef struct {
    const LaunchTraffic *traffic;
    const WarpReplay *replays; // For each sampled block that `blocks` names, its warps.
    const guint *blocks;       // The sampled block that each in turn is like.
    guint block_count;
    LineCure cure;
} SmWork;

// All in cycles, with each round that was kept counted for those that it stands for.
typedef struct {
    double cycles;
    double *starts;                                       // Of each block.
    double busy[UNIT_COUNT];                              // For a scheduler's unit, of the busiest.
    double of_shared[UNIT_COUNT], of_atomics[UNIT_COUNT]; // Parts of `busy`.
    // For each place: what it asked of each unit, and how long it held warps up.
    double (*demands)[UNIT_COUNT];
    double *delays;
} SmOutcome;

SmOutcome sm_run(const SmWork *work);
void sm_outcome_clear(SmOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SmOutcome, sm_outcome_clear)
