// Atomics, and the other accesses by which threads signal to each other.
#pragma once

#include "sim/machine/machine.h"

// The lanes of a request that lie in one view.
typedef struct {
    MemoryView *view;
    uint32_t lanes;
    bool linear;         // They are neighbours, and so are their elements,
    uint64_t start, end; // which then cover these offsets.
} Part;

// Applies the current request, an atomic, a lane at a time.
void update_lanes(Machine *machine, const Part *part);
// Call it after any request that is not plain.
void update_signal(Machine *machine, const Part *part);
