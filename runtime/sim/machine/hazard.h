// The hazards that one machine has met.
#pragma once

#include "sim/machine/machine.h"

// A race of a read with a write, which is benign unless a trial of the other order says not.
typedef struct {
    bool is_due;
    bool only_tests, by_atomic; // The read's value only decides branches; the write is an atomic.
    uint32_t read_place;
    RaceCause cause_if_harmful;
} FoundTrial;

typedef struct {
    SimHazard hazard;
    const Array *array;
    uint32_t place, other_place;
    uint64_t ordinal; // Of the block that met it first.
    FoundTrial trial;
} Found;

// The current instruction, as one lane runs it.
SimParty hazard_party(const Machine *machine, unsigned lane, SimAccess access);
bool hazard_same_lines(const Found *a, const Found *b);
bool hazard_same(const Found *a, const Found *b);
// Counts `more` as further cases of `found`.
void hazard_merge(Found *found, const Found *more);
// Fills in the array and the index from `array` and `offset`, and keeps the hazard if it is new.
void hazard_add(Machine *machine, Found found, int64_t offset, unsigned access_bytes);
void hazard_barrier(Machine *machine, const Spot *waiting, const Spot *other, bool hangs,
                    uint32_t warp_mask);
// A shuffle or a vote whose lanes are not those of its mask.
void hazard_lanes(Machine *machine, const Spot *caller, const Spot *absent, uint32_t mask,
                  RaceCause cause);
