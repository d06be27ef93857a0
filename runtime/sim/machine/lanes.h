// Masks and vectors of lanes.
#pragma once

#include "sim/op.h"

extern const uint32_t lane_bits[SIM_LANES];
extern const uint64_t wide_lane_bits[SIM_LANES];

// Declares `name` as the mask of the lanes `i` where `condition` holds. The compiler vectorises it.
#define LANES_WHERE(name, i, condition)                                                            \
    uint32_t name = 0;                                                                             \
    FOR_EACH_LANE (i) name |= lane_bits[i] & -(uint32_t)(condition)

// Defines `name` as a table of one function, compiled for each SimWidth.
#define SIM_WIDE(name, parameters, arguments)                                                      \
    SIM_INLINE void name##_body parameters;                                                        \
    SIM_CLONES(name, parameters, arguments)                                                        \
    static __typeof__(name##_portable) *const name[] = {SIM_CLONE_LIST(name)};                     \
    SIM_INLINE void name##_body parameters

SIM_INLINE unsigned first_lane(uint32_t mask) {
    return (unsigned)__builtin_ctz(mask);
}

SIM_INLINE unsigned last_lane(uint32_t mask) {
    return 31 - (unsigned)__builtin_clz(mask);
}

SIM_INLINE unsigned lane_count(uint32_t mask) {
    return (unsigned)__builtin_popcount(mask);
}

SIM_INLINE uint64_t slot_lane(const SimLanes *lanes, SimSlot slot, unsigned lane) {
    const void *vector = sim_slot(lanes, slot);
    return slot & SIM_SLOT_WIDE ? ((const uint64_t *)vector)[lane]
                                : ((const uint32_t *)vector)[lane];
}

// Writes the active lanes of a register of either width.
SIM_INLINE void slot_put(SimLanes *lanes, SimSlot slot, const uint64_t values[SIM_LANES]) {
    uint32_t narrow[SIM_LANES];
    if (slot & SIM_SLOT_WIDE) {
        sim_put(lanes, slot, values, 8);
        return;
    }
    FOR_EACH_LANE (i) narrow[i] = (uint32_t)values[i];
    sim_put(lanes, slot, narrow, 4);
}
