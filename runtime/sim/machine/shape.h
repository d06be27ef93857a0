// How a request's lanes lie relative to the first of them.
//
// An instruction nearly always repeats its last shape at another address. So each keeps that shape,
// and one comparison then stands for the work of finding its extent, its alignment and its cost.
#pragma once

#include "sim/machine/cost.h"
#include "sim/machine/machine.h"

// Bytes from the first lane's address.
typedef struct {
    int64_t start, end;
} LaneSpan;

struct Shape {
    _Alignas(64) uint64_t relative[SIM_LANES]; // 0 for a lane that is not in it.
    int32_t near[SIM_LANES];                   // The same, where `below` and `above` are small.
    uint32_t lanes, bytes;
    uint64_t below, above; // How far it reaches on each side. Huge if the lanes are far apart.
    uint64_t low_bits;
    bool linear;  // The lanes are neighbours, and so are their elements.
    bool uniform; // All have one address.

    // Its cost for each offset in a sector where it has been seen.
    uint32_t costed;
    uint8_t units[SECTOR_BYTES], least[SECTOR_BYTES];

    // The bytes that it covers, once a footprint has needed them.
    unsigned span_count;
    LaneSpan spans[SIM_LANES];
};

SIM_INLINE void shape_learn(Shape *shape, const MemoryRequest *request, uint32_t lanes) {
    const uint64_t far = 1ull << 48;
    unsigned first = first_lane(lanes), shift = first_lane(request->bytes);
    uint64_t own = request->at[first], crooked = 0, low_bits = 0;
    uint64_t *restrict relatives = shape->relative;
    int64_t lowest = 0, highest = 0;
    for (uint64_t i = 0; i < SIM_LANES; i++) {
        uint64_t active = wide_lane_bits[i] & lanes ? UINT64_MAX : 0;
        uint64_t relative = (request->at[i] - own) & active;
        relatives[i] = relative;
        crooked |= (relative ^ (i - first) << shift) & active;
        low_bits |= relative;
        lowest = MIN(lowest, (int64_t)relative);
        highest = MAX(highest, (int64_t)relative);
    }
    FOR_EACH_LANE (i) shape->near[i] = (int32_t)shape->relative[i];
    uint32_t run = lanes >> first;
    shape->lanes = lanes;
    shape->bytes = request->bytes;
    shape->below = MIN(-(uint64_t)lowest, far);
    shape->above = MIN((uint64_t)highest, far);
    shape->low_bits = low_bits;
    shape->linear = !crooked && !(run & (run + 1));
    shape->uniform = !low_bits;
    shape->costed = shape->span_count = 0;
}

// Makes the request's `shape` that of `lanes`, and sets their offsets from `base`.
SIM_INLINE const Shape *shape_find(Machine *machine, OpSite *site, uint32_t lanes, uint64_t base) {
    MemoryRequest *request = &machine->request;
    if (!site->shape) site->shape = g_aligned_alloc0(1, sizeof(Shape), 64);
    Shape *shape = request->shape = site->shape;
    uint64_t own = request->at[first_lane(lanes)], differs = 0;
    if (lanes != shape->lanes || request->bytes != shape->bytes)
        differs = true;
    else if (lanes == SIM_ALL_LANES)
        FOR_EACH_LANE (i) differs |= (request->at[i] - own) ^ shape->relative[i];
    else
        FOR_EACH_LANE (i)
            differs |= wide_lane_bits[i] & lanes ? (request->at[i] - own) ^ shape->relative[i] : 0;
    if (differs) shape_learn(shape, request, lanes);
    uint64_t *restrict offsets = request->offsets;
    const uint64_t *restrict relative = shape->relative;
    FOR_EACH_LANE (i) offsets[i] = own - base + relative[i];
    return shape;
}

// Whether every lane is aligned and below `limit`, if the first is at `address` and `offset`.
SIM_INLINE bool shape_fits(const Shape *shape, uint64_t address, uint64_t offset, uint64_t limit) {
    return offset < limit && offset >= shape->below && offset + shape->above < limit &&
           !((address | shape->low_bits) & (shape->bytes - 1));
}
