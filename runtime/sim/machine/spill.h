// Unwritten values that are stored in global memory. Where the launch follows them, the bytes that
// they land in count as unwritten too, and the report says which those are.
#pragma once

#include "sim/machine/machine.h"

// The bytes of one allocation in which one machine has stored values from one read.
typedef struct {
    const Allocation *allocation;
    UnwrittenOrigin origin;
    SimBytes *bytes;
} Spill;

GArray *spill_list_new(void);
// Whether such a value can be followed into the view, as against being used by landing there.
bool spill_is_followed(const Machine *machine, const MemoryView *view,
                       const UnwrittenOrigin *origin);
// These lanes of the request have left unwritten values in a global allocation.
void spill_store(Machine *machine, MemoryView *view, uint32_t lanes);
// Where the value in a byte came from. NULL if this launch has stored none there.
const UnwrittenOrigin *spill_origin(const Machine *machine, const MemoryView *view,
                                    uint64_t offset);
