// Races: each access is compared with the last writes and reads of the same bytes.
#pragma once

#include "sim/machine/machine.h"

// Checks and records the current request's `lanes`, before its data moves.
void race_check(Machine *machine, MemoryView *view, uint32_t lanes);
