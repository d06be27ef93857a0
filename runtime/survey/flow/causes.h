// Why a launch reached only a part of an array. A cause that the grid could cure is tried out: the
// first and last blocks of the cured grid are run, and their effects thrown away.
#pragma once

#include "survey/flow/use.h"

typedef struct {
    uint64_t address;  // Of the allocation.
    AccessKind access; // A load or a store.
    GapCause cause;
    int axis;
    SimBytes *evidence; // Some of the bytes that the launch should have reached, and did not.
} ExplainedGap;

// Of ExplainedGap, whose bytes the array owns. `report` is that of the launch's whole run.
GArray *causes_find(const KernelLaunch *launch, const SimKernel *kernel, const SimReport *report);
