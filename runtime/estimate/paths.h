// The way that each traced warp takes through the machine code.
#pragma once

#include "estimate/blocks.h"

// One warp's runs of one basic block.
typedef struct {
    uint32_t listed; // In its path.
    double all;      // With those of the rounds that the trace did not keep.
} BlockRuns;

typedef struct {
    GArray *blocks;  // Of guint, in the order in which they run.
    BlockRuns *runs; // For each basic block.
} WarpPath;

typedef struct {
    const KernelTrace *trace;
    BlockMap *map;
    WarpPath *warps;      // Block after block.
    double *instructions; // Of each sampled block, in the machine code.
} KernelPaths;

KernelPaths *kernel_paths_new(const KernelTrace *trace);
void kernel_paths_free(KernelPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelPaths, kernel_paths_free)
