#include "sim/machine/conflict.h"

#include "sim/bits.h"
#include "sim/machine/hazard.h"
#include "sim/machine/reorder.h"
#include "sim/machine/signal.h"

static bool has_role(const Conflict *conflict, AccessRole role) {
    return record_role(conflict->other) == role || record_role(conflict->mine) == role;
}

static bool is_atomic(uint64_t record) {
    return record_role(record) == ROLE_ATOMIC || record_role(record) == ROLE_BLOCK_ATOMIC;
}

static bool is_out_of_scope(const Conflict *conflict) {
    return has_role(conflict, ROLE_BLOCK_ATOMIC) &&
           !records_share_block(conflict->other, conflict->mine);
}

// The record of the one that reads, or 0 if both write.
static uint64_t read_of(const Conflict *conflict) {
    if (conflict->access == SIM_LOAD) return conflict->mine;
    return conflict->other_access == SIM_LOAD ? conflict->other : 0;
}

// Cooperative groups keep scratch in the shared memory that the toolkit reserves. There a warp's
// lanes have only shuffles between them, which is the toolkit's affair and no user's to mend.
static bool is_toolkits_own(const Conflict *conflict) {
    const Array *array = conflict->view->array;
    return array->is.space == SIM_SPACE_SHARED && array->starts_written &&
           records_share_warp(conflict->other, conflict->mine);
}

bool conflict_is_race(const Conflict *conflict) {
    if (is_toolkits_own(conflict)) return false;
    if (has_role(conflict, ROLE_PLAIN) || has_role(conflict, ROLE_CACHED)) return true;
    if (is_out_of_scope(conflict)) return true;
    if (has_role(conflict, ROLE_SIGNAL)) return false;
    uint64_t read = read_of(conflict);
    if (is_atomic(conflict->other) || is_atomic(conflict->mine))
        return !read && has_role(conflict, ROLE_VOLATILE);
    // Both are volatile. A flag is tested, where data is used.
    return !(read & RECORD_BARE && has_role(conflict, ROLE_FLAG));
}

static bool is_volatile(uint64_t record) {
    return record_role(record) == ROLE_VOLATILE || record_role(record) == ROLE_FLAG;
}

static bool is_in_step(const Conflict *conflict) {
    uint64_t other = conflict->other, mine = conflict->mine;
    bool one_store = !read_of(conflict) && record_place(other) == record_place(mine);
    return is_volatile(other) && is_volatile(mine) && records_share_warp(other, mine) && !one_store;
}

static RaceCause find_cause(const Machine *machine, const Conflict *conflict) {
    bool both_signal = !has_role(conflict, ROLE_PLAIN) && !has_role(conflict, ROLE_VOLATILE);
    if (is_out_of_scope(conflict) && both_signal) return RACE_BLOCK_ATOMIC;
    return signal_blame(machine, record_lane(conflict->mine));
}

static SimBetween between_of(const Conflict *conflict) {
    if (records_share_warp(conflict->other, conflict->mine)) return SIM_BETWEEN_LANES;
    if (records_share_block(conflict->other, conflict->mine)) return SIM_BETWEEN_WARPS;
    return SIM_BETWEEN_BLOCKS;
}

// A race is mostly met by every lane of every warp, and describing it each time would take ten
// times as long as the launch.
static bool is_old_news(const Conflict *conflict, RaceCause cause, bool for_trial) {
    const uint64_t manner = ((uint64_t)1 << THREAD_SHIFT) - 1 - RECORD_MORE;
    uint64_t key = (conflict->other & manner) << THREAD_SHIFT | (conflict->mine & manner);
    key = (key << 8 | cause) << 2 | between_of(conflict);
    key =
        ((key << 2 | conflict->other_access) << 2 | conflict->access) << 2 | (for_trial ? 3u : 1u);
    uint64_t hash = bits_hash(key);
    for (unsigned i = 0; i < REPORTED_CONFLICTS; i++) {
        uint64_t *slot = &conflict->view->reported[(hash + i) % REPORTED_CONFLICTS];
        if (*slot == key) return true;
        if (*slot) continue;
        *slot = key;
        break;
    }
    return false;
}

static Found describe(Machine *machine, const Conflict *conflict, RaceCause cause) {
    const LaunchJob *job = machine->job;
    uint64_t other = conflict->other;
    uint64_t ordinal = machine->block->ordinal >> BLOCK_BITS << BLOCK_BITS | record_block(other);
    if (ordinal >= machine->blocks_started && ordinal >> BLOCK_BITS) ordinal -= 1u << BLOCK_BITS;
    Found found = {.array = conflict->view->array, machine_place(machine), record_place(other)};
    found.hazard = (SimHazard){
        .kind = cause >= RACE_FIRST_BENIGN ? SIM_BENIGN_RACE : SIM_RACE,
        .at = hazard_party(machine, record_lane(conflict->mine), conflict->access),
        .other = {job_thread(job, ordinal, record_thread(other)),
                  job_place(job, record_place(other)), conflict->other_access},
        .has_other = true,
        .between = between_of(conflict),
        .race_cause = cause,
    };
    return found;
}

void conflict_report(Machine *machine, const Conflict *conflict, RaceCause cause) {
    if (trial_moves_reads(machine->job)) return;
    if (!records_share_block(conflict->other, conflict->mine)) machine_need_order(machine);
    if (is_old_news(conflict, cause, false)) return;
    Found found = describe(machine, conflict, cause ? cause : find_cause(machine, conflict));
    // A trial will say whether fences are to blame.
    if (found.hazard.race_cause == RACE_AT_LOCK || found.hazard.race_cause == RACE_AFTER_SIGNAL)
        machine_need_order(machine);
    if (found.hazard.kind == SIM_RACE && is_in_step(conflict)) found.hazard.kind = SIM_WARP_IN_STEP;
    hazard_add(machine, found, (int64_t)conflict->offset, machine->request.bytes);
}

// In shared memory a barrier is always at hand, so data that is used there must wait for one.
static bool deserves_trial(const Machine *machine, const Conflict *conflict, bool by_atomic) {
    uint64_t read = read_of(conflict);
    if (is_in_step(conflict)) return false;
    if (machine->passed_lock && find_cause(machine, conflict) == RACE_AT_LOCK) return false;
    if (record_role(read) == ROLE_VOLATILE) return read & RECORD_BARE;
    if (record_role(read) != ROLE_PLAIN) return false;
    return conflict->view->watch || read & RECORD_BARE || by_atomic;
}

bool conflict_report_read(Machine *machine, const Conflict *conflict) {
    if (trial_moves_reads(machine->job)) return false;
    bool by_atomic = conflict->access == SIM_ATOMIC || conflict->other_access == SIM_ATOMIC;
    if (!deserves_trial(machine, conflict, by_atomic)) {
        conflict_report(machine, conflict, RACE_CAUSE_UNKNOWN);
        return false;
    }
    uint64_t read = read_of(conflict);
    bool both_bare = conflict->other & conflict->mine & RECORD_BARE;
    RaceCause cause = both_bare ? RACE_GUARDS_STORE : RACE_SAME_RESULT;
    machine_need_order(machine);
    uint8_t *marks = &machine->line_marks[record_place(read)];
    *marks |= read == conflict->mine ? LINE_READ_LATE : LINE_READ_EARLY;
    if (is_old_news(conflict, cause, true)) return true;
    Found found = describe(machine, conflict, cause);
    found.trial = (FoundTrial){true, read & RECORD_BARE, by_atomic, record_place(read),
                               find_cause(machine, conflict)};
    hazard_add(machine, found, (int64_t)conflict->offset, machine->request.bytes);
    return true;
}
