// The allocations whose contents a sampled launch left unfinished. A later launch that such data
// steers proves nothing about the program, and so raises no alarm.
#pragma once

#include "survey/launch.h"

typedef struct Doubts Doubts;

Doubts *doubts_new(SimMemory *memory);
void doubts_free(Doubts *doubts);

// These take the address at which an allocation starts.
bool doubts_hold(const Doubts *doubts, uint64_t address);
void doubts_set(Doubts *doubts, uint64_t address, bool doubtful);

// Blocks that did not run might have written anything that the kernel can reach, save what the
// others were seen only to read. `report` is NULL if none ran.
void doubts_add_launch(Doubts *doubts, const KernelLaunch *launch, const SimKernel *kernel,
                       const SimReport *report);
bool doubts_exist(const Doubts *doubts);
// Whether a run read doubted data. `report` may be NULL.
bool doubts_were_read(const Doubts *doubts, const SimReport *report);
// Has all doubted data count as written or not. While it is not, a search tells whether it steers.
void doubts_mark(Doubts *doubts, bool written);
