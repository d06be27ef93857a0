// A branch that only chooses a value, as debug code makes of `a > b ? a : b`. An unwritten value
// that decides one is not used yet: it spoils what was chosen, once the ways have met again.
#pragma once

#include "sim/machine/machine.h"

struct Choices {
    uint32_t branches[SIM_LANES], joins[SIM_LANES]; // Segments.
    UnwrittenOrigin origins[SIM_LANES];
};

// Unwritten values decide the current segment's branch. False if that is a use of them.
bool choice_begin(Machine *machine, const Taint *condition);
// The active lanes, of which some are among their frame's `choosing`, have come to this segment.
void choice_arrive(Machine *machine, uint32_t segment);
