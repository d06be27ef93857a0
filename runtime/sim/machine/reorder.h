// A trial of the other order: the launch runs again, and the racing reads of some lines are given
// the value that they would have had if they had come before the write, or after it. Or else the
// blocks and warps run from the last to the first, or with all the fences that they might lack.
#pragma once

#include "sim/machine/conflict.h"

typedef enum { TRIAL_READS_FIRST, TRIAL_WRITES_FIRST, TRIAL_FORWARDS, TRIAL_BACKWARDS } TrialKind;

struct Trial {
    TrialKind kind;
    bool fenced;          // Every atomic and flag has a fence for the whole device on either side.
    const bool *lines;    // By place: those whose reads are moved.
    const Machine *first; // Of the first run.
};

SIM_INLINE bool trial_runs_backwards(const LaunchJob *job) {
    return job->trial && job->trial->kind == TRIAL_BACKWARDS;
}

// Such a trial is run only for its results, and reports no races.
SIM_INLINE bool trial_moves_reads(const LaunchJob *job) {
    return job->trial && job->trial->kind < TRIAL_FORWARDS;
}

// A part of the request's values, and what a trial puts there.
typedef struct {
    uint32_t at, bytes, value;
} OtherValue;

// In the first run: a write of `value` has come after a read that it races with.
void reorder_note_late_write(Machine *machine, const Conflict *conflict, const char *value);
// In a trial: a granule is about to be written, and no other write to it is under way.
void reorder_note_old_value(const MemoryView *view, uint64_t offset, bool written);
// In a trial: a lane is about to read a granule, perhaps one with a write that nothing orders.
void reorder_read(Machine *machine, const MemoryView *view, uint64_t offset, uint64_t mine,
                  bool after_write);
// Puts the values that reorder_read chose in place of those that the request has loaded.
void reorder_finish(Machine *machine);
