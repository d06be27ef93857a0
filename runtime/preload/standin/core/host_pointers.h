// Finds where a kernel got the host's address that it faulted on, when that was no argument: in a
// struct or an array of pointers that was copied as it stood.
#pragma once

#include "sim/sim.h"

// Remembers that a call copied the host's bytes to this range.
void host_pointers_note_copy(uint64_t to, uint64_t bytes, int64_t call);
// Leaves a note if that is why the launch faulted.
void host_pointers_explain(const char *kernel_name, const SimKernel *kernel,
                           const SimLaunch *launch, const SimReport *report, int64_t call);
