// Accesses that miss their array or their row, and what their subscripts say of the cause.
#pragma once

#include "sim/machine/machine.h"

// Reports a lane of the request, which is then not served. A load gives it zero.
void bounds_refuse(Machine *machine, unsigned lane, const Array *array, int64_t offset, bool freed);
// The same for an address that is near no array, which ends the launch.
G_GNUC_NORETURN void bounds_wild(Machine *machine, unsigned lane);

// Reports those of `lanes` that leave a row of an array which is declared to have such rows. They
// are still served if they stay inside the array, and such a read matters only if its value is
// used.
void bounds_leave_row(Machine *machine, uint32_t lanes, const RowLevel *level);

SIM_INLINE void bounds_check_rows(Machine *machine, const Subscript *subscript) {
    const MemoryRequest *request = &machine->request;
    for (unsigned n = 0; n < subscript->level_count; n++) {
        const RowLevel *level = &subscript->levels[n];
        const uint64_t *starts = sim_in(machine->op, &machine->lanes, level->operand);
        uint64_t outside = 0, bytes = level->bytes;
        FOR_EACH_LANE (i) outside |= request->at[i] - starts[i] >= bytes ? wide_lane_bits[i] : 0;
        if (outside & request->mask)
            bounds_leave_row(machine, (uint32_t)outside & request->mask, level);
    }
}

// The value of a read that left its row has been used.
void bounds_note_use(Machine *machine, const UnwrittenOrigin *origin);
void bounds_merge_facts(IndexFacts *facts, const IndexFacts *more);
// The array, with the type that the kernel's parameter gives it.
SimArray bounds_declared(const LaunchJob *job, const Array *array);
