// Sums of real numbers that atomics make. Each is kept beside the error that rounding has made.
#pragma once

#include "ptx/ptx.h"
#include "sim/machine/machine.h"

// One lane's atomicAdd, less its values.
typedef struct {
    const Array *array;
    uint64_t offset, ordinal;
    uint32_t place;
    uint16_t thread;
    uint8_t type; // A SimType; or SIM_NO_TYPE, for any other atomic.
} Addition;

// Each value is in the bits of the addition's type.
void rounding_note(Machine *machine, const Addition *addition, uint64_t old, uint64_t term,
                   uint64_t result);
// Reports the sums that are still open. Call it when the blocks have run.
void rounding_finish(Machine *machine);
