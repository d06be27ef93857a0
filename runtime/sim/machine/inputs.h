// Which elements a stored value came from, to tell whether two equal stores would be equal with
// any data. Few launches have such stores, so one that meets them starts again with this turned on.
//
// The decoder says which line's loads a store's value comes from, if it is only one line's. Each
// lane keeps a hash of the addresses that it has loaded, in all and on each recent line.
#pragma once

#include "sim/machine/collective.h"

// These lanes of the request have loaded.
void inputs_note_load(Machine *machine, uint32_t lanes);
// The lanes of a shuffle or a vote have swapped values.
void inputs_note_meeting(Machine *machine, const Meeting *meeting, bool shuffles);
// A hash of the inputs of the value that the lane is storing.
uint64_t inputs_of_store(Machine *machine, unsigned lane);
