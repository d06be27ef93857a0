// What the hardware needs to serve one warp's request. It follows from the addresses alone.
#pragma once

#include "sim/op.h"

enum { SECTOR_BYTES = 32 };

typedef struct {
    unsigned units, least; // Sectors, or wavefronts of shared memory.
} AccessCost;

// Each of `lanes` reaches `bytes` at its offset in the array.
AccessCost cost_of(const SimArray *array, SimAccess access, const uint64_t offsets[SIM_LANES],
                   uint32_t lanes, unsigned bytes);
