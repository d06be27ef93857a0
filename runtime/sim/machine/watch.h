// How a launch uses each global allocation, and the means to take the launch back.
//
// Most buffers are only read, or have each byte written once, and those cannot hold a race. So a
// launch starts by assuming that of all of them, at a cost of one bit a byte. When a buffer turns
// out otherwise, the launch is undone and starts again with full records for that buffer.
//
// The same bits make threads safe. If no byte that one machine wrote was touched by another, the
// blocks ran just as they would have in order. If one was, the launch starts again in order.
#pragma once

#include "sim/machine/rounding.h"

enum { PAGE_SHIFT = 12, WORD_SHIFT = 2 };

struct Watch {
    Allocation *allocation;
    bool mixed;         // It needs full records. This and `shift` outlive an attempt.
    unsigned shift;     // Of its granules.
    bool needs_written; // Its allocation must have those bits, though all are set.
    unsigned uses;      // A bit for each SimAccess.
    Records records;
    uint8_t *saved; // For each page.
    char *old_data;
    uint64_t *old_written;
};

// An atomic whose result nobody reads. Threads keep these, to be applied in block order.
typedef struct {
    Addition addition; // Only its ordinal matters, unless it has a type.
    uint64_t b, c;
    char *at;
    Combine *combine;
    unsigned bytes;
} Deferred;

enum { MOST_DEFERRED = 1 << 17 };

MemoryView *watch_view(Machine *machine, Allocation *allocation);
void watch_view_free(void *pointer);
// Call before a view's first access of a kind, and before its first write to a page.
void watch_allow(Machine *machine, MemoryView *view, SimAccess access);
void watch_dirty(Machine *machine, MemoryView *view, uint64_t page);
// Start again with records for this view, or with finer ones.
G_GNUC_NORETURN void watch_need_records(Machine *machine, MemoryView *view);
// Start again with bits that say which of its bytes are written.
G_GNUC_NORETURN void watch_need_written(Machine *machine, MemoryView *view);

// Every block is about to run. Faulting records in a small page at a time would be half the work.
void watch_expect_all(const LaunchJob *job);
bool watch_machines_met(const LaunchJob *job, Machine *const *machines, unsigned count);
// A hash of what the attempt has changed in global memory.
uint64_t watch_hash_changes(const LaunchJob *job);
// Ends an attempt, and either keeps what it wrote or restores what was there.
void watch_finish(LaunchJob *job, bool keep);
void watch_free(void *pointer);

void records_make(Machine *machine, Records *records, uint64_t bytes, unsigned shift);
void records_clear(Records *records);
