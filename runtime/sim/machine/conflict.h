// Two accesses to one granule that nothing orders: whether they race, and how gravely.
#pragma once

#include "sim/machine/record.h"

typedef struct {
    MemoryView *view;
    uint64_t offset;
    uint64_t other, mine; // Their records. The other came first, and mine is the request's.
    SimAccess other_access, access;
} Conflict;

// False for atomics and flags, which are meant to be used at once.
bool conflict_is_race(const Conflict *conflict);
// Reports a race, or a benign one, as the cause says. For RACE_CAUSE_UNKNOWN it looks for one.
void conflict_report(Machine *machine, const Conflict *conflict, RaceCause cause);
// Reports a race of a read with a write that changes the value. Where the result may not depend on
// which came first, the race is left for a trial of the other order to settle, and this is true.
bool conflict_report_read(Machine *machine, const Conflict *conflict);
