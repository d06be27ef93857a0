// Finds a missing wait: the host touching pinned or managed memory that queued work will use.
//
// The pages are protected while the work is queued. The host's first touch of each is noted, and
// then goes through, so that the program sees the stale value that it would see beside a GPU.
#pragma once

#include "model/stream_order.h"
#include "sim/report.h"

#include <stdint.h>

typedef enum {
    WATCH_COPY_SOURCE,   // The host may read it.
    WATCH_COPY_TARGET,   // The host may not touch it.
    WATCH_KERNEL_MEMORY, // The host may touch what the kernel turns out to leave alone.
} WatchKind;

typedef struct {
    WatchKind kind;
    uint64_t start, end;           // What the work uses.
    uint64_t first_page, end_page; // What may be protected for it.
} WatchRange;

// Watches a range until the work with this serial has run.
void watch_add(WatchRange range, Serial serial, int64_t call);
// The queue calls these around each piece of work. The first lifts all protection.
void watch_before_work(void);
void watch_after_work(Serial serial, int64_t call);
// Judges the host's touches by what a launch, which is the work in hand, read and wrote.
void watch_after_launch(const SimReport *report, Serial serial, int64_t call);
// For a range that the host is about to give to the system, at the instruction `pc`.
void watch_host_range(uint64_t address, uint64_t bytes, bool is_write, const void *pc);
// Protects what is still watched. Call it before going back to the program.
void watch_arm(void);
// A host that spins on one watched address waits for the GPU, and `run_queue` is called for it.
void watch_on_polling(void (*run_queue)(void));
