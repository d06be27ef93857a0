// Running blocks on one machine.
#pragma once

#include "sim/machine/machine.h"

Machine *machine_new(LaunchJob *job);
void machine_free(Machine *machine);
// Runs the blocks whose ordinals are in [first, end), in order, and leaves how that went in the
// machine's `outcome`. A block that waits for another lets the next start beside it. Unless the
// outcome is RUNNING, the machine can run nothing more.
void machine_run(Machine *machine, uint64_t first, uint64_t end);
