// Partial results that a block puts in shared memory, and then leaves out of its reduction.
//
// Each thread has a set of the threads that it has heard from, through shared memory and shuffles.
// A block reduces if the threads that go on to write global memory have heard from the same
// threads, or from quite separate ones. In a scan, a stencil or a product those sets overlap.
// Only a launch's first and last blocks are followed, and only while they stay short.
#pragma once

#include "sim/machine/machine.h"

// Gives the block its `partials`, if it is one to follow.
void partials_start(const Machine *machine, Block *block);
// These are for a running block that has them. Each may take them away.
void partials_note_access(Machine *machine, const MemoryView *view, uint32_t lanes);
void partials_note_meeting(Machine *machine, uint32_t lanes);
void partials_finish(Machine *machine);
void partials_free(Partials *partials);
