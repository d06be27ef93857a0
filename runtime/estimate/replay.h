// What the model of a multiprocessor is given to run: each warp's basic blocks in order, with the
// cost of each request in them. A long loop keeps only some rounds, which stand for the rest.
#pragma once

#include "estimate/limit.h"
#include "estimate/paths.h"
#include "estimate/traffic.h"

typedef struct {
    CureKind kind;
    uint32_t place; // In the trace's `places`.
} LineCure;

typedef struct {
    const BasicBlock *block;
    float weight; // How many runs of the block it stands for.
} ReplayStep;

typedef struct {
    GArray *steps;    // Of ReplayStep.
    GArray *requests; // Of RequestCost: one for each op that asks for memory, in order.
} WarpReplay;

// One round in `thinning` is kept.
WarpReplay warp_replay(const KernelPaths *paths, const LaunchTraffic *traffic, guint warp,
                       double thinning, LineCure cure);
void warp_replay_clear(WarpReplay *replay);
// The instructions in a block's replay, on average.
double replay_length(const KernelPaths *paths, double thinning);
