// One try at running a launch's blocks, on one thread or several.
#pragma once

#include "sim/machine/machine.h"

enum { MOST_MACHINES = 16 };

typedef struct {
    LaunchJob *job;
    uint64_t blocks;
    Machine *machines[MOST_MACHINES];
    unsigned machine_count;
    GArray *sample;
    // The blocks at the grid's edges stand only for themselves, and the seeded ones for the rest.
    uint64_t edge_blocks;
    SimCounts *edge_lines; // What the edges counted; NULL unless seeded blocks followed.
} Attempt;

// RUNNING if every block finished. After FAULTED, the fault is the first machine's.
AttemptOutcome attempt_run(Attempt *attempt, LaunchJob *job, uint64_t blocks);
// Undoes what has been written, and runs the blocks of `first` again, on one thread.
void attempt_repeat(Attempt *attempt, const Attempt *first);
uint64_t attempt_instructions(const Attempt *attempt);
void attempt_clear(Attempt *attempt);
