// Which bytes of global memory one machine has touched.
#pragma once

#include "sim/machine/shape.h"

// Notes an access by the lanes of `shape`, the first of which is at `offset` in the view.
void footprint_note(Machine *machine, MemoryView *view, SimAccess access, Shape *shape,
                    uint64_t offset);
