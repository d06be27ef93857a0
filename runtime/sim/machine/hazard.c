#include "sim/machine/hazard.h"

#include "sim/machine/bounds.h"

enum { MOST_FOUND = 256 };

SimParty hazard_party(const Machine *machine, unsigned lane, SimAccess access) {
    const LaunchJob *job = machine->job;
    return (SimParty){job_thread(job, machine->block->ordinal, machine_thread(machine, lane)),
                      job_place(job, machine_place(machine)), access};
}

bool hazard_same_lines(const Found *a, const Found *b) {
    if (a->array != b->array) return false;
    return (a->place == b->place && a->other_place == b->other_place) ||
           (a->place == b->other_place && a->other_place == b->place);
}

bool hazard_same(const Found *a, const Found *b) {
    if (a->hazard.kind != b->hazard.kind || a->array != b->array) return false;
    // One read of unwritten memory is one mistake, however many lines go on to use the value.
    if (a->hazard.kind == SIM_UNINITIALISED) return a->place == b->place;
    // Two lines can race benignly in several ways, and each way is judged by itself.
    bool same_way = a->hazard.race_cause == b->hazard.race_cause &&
                    a->trial.read_place == b->trial.read_place &&
                    a->trial.only_tests == b->trial.only_tests &&
                    a->trial.by_atomic == b->trial.by_atomic;
    return hazard_same_lines(a, b) && (a->hazard.kind != SIM_BENIGN_RACE || same_way);
}

// Whether `more` is the better example of the two.
static bool is_graver(const SimHazard *more, const SimHazard *known) {
    if (known->kind == SIM_ROUNDING) return more->sum.cause < known->sum.cause;
    return known->fate == FATE_UNUSED && more->fate != FATE_UNUSED;
}

void hazard_merge(Found *found, const Found *more) {
    SimHazard known = found->hazard, *hazard = &found->hazard;
    if (is_graver(&more->hazard, &known)) {
        *hazard = more->hazard;
        found->other_place = more->other_place;
    }
    hazard->times = known.times + more->hazard.times;
    hazard->hangs |= more->hazard.hangs;
    hazard->also_across_blocks |=
        hazard->between != SIM_BETWEEN_BLOCKS && more->hazard.between == SIM_BETWEEN_BLOCKS;
    hazard->lowest_index = MIN(known.lowest_index, more->hazard.lowest_index);
    hazard->highest_index = MAX(known.highest_index, more->hazard.highest_index);
    bounds_merge_facts(&hazard->facts, &known.facts);
    bounds_merge_facts(&hazard->facts, &more->hazard.facts);
}

void hazard_add(Machine *machine, Found found, int64_t offset, unsigned access_bytes) {
    SimHazard *hazard = &found.hazard;
    hazard->array = found.array ? bounds_declared(machine->job, found.array) : (SimArray){""};
    if (!hazard->array.element_bytes) hazard->array.element_bytes = MAX(access_bytes, 1);
    int64_t element = hazard->array.element_bytes;
    hazard->index = offset / element - (offset % element < 0);
    hazard->lowest_index = hazard->highest_index = hazard->index;
    if (!hazard->address) hazard->address = hazard->array.address + (uint64_t)offset;
    found.ordinal = machine->block->ordinal;
    for (unsigned i = 0; i < machine->found->len; i++) {
        Found *known = &g_array_index(machine->found, Found, i);
        if (!hazard_same(known, &found)) continue;
        hazard_merge(known, &found);
        return;
    }
    if (hazard->kind == SIM_OUT_OF_BOUNDS) hazard->times = 1;
    // Those that are known to be benign must not crowd out the rest.
    bool is_slight = hazard->kind == SIM_BENIGN_RACE && !found.trial.is_due;
    if (machine->found->len < (is_slight ? MOST_FOUND / 2 : MOST_FOUND))
        g_array_append_val(machine->found, found);
}

static SimParty party_at(const Machine *machine, const Spot *spot) {
    return (SimParty){job_thread(machine->job, machine->block->ordinal, spot->thread),
                      job_place(machine->job, spot->place)};
}

static Found divergence_of(const Machine *machine, const Spot *waiting, const Spot *other,
                           uint32_t warp_mask) {
    Found found = {{SIM_DIVERGENT_BARRIER, party_at(machine, waiting), .times = 1,
                    .warp_level = warp_mask != 0, .mask = warp_mask},
                   .place = waiting->place};
    if (other) {
        bool one_warp = waiting->thread / SIM_LANES == other->thread / SIM_LANES;
        found.hazard.other = party_at(machine, other);
        found.hazard.has_other = true;
        found.hazard.between = one_warp ? SIM_BETWEEN_LANES : SIM_BETWEEN_WARPS;
        found.other_place = other->place;
    }
    return found;
}

void hazard_barrier(Machine *machine, const Spot *waiting, const Spot *other, bool hangs,
                    uint32_t warp_mask) {
    Found found = divergence_of(machine, waiting, other, warp_mask);
    found.hazard.hangs = hangs;
    hazard_add(machine, found, 0, 0);
}

void hazard_lanes(Machine *machine, const Spot *caller, const Spot *absent, uint32_t mask,
                  RaceCause cause) {
    Found found = divergence_of(machine, caller, absent, mask);
    found.hazard.warp_level = true;
    found.hazard.race_cause = cause;
    hazard_add(machine, found, 0, 0);
}
