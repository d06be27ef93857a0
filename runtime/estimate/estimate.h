// How long a launch would keep a card busy, what limits it, and what its cures would save.
// docs/estimates.md gives the method and its errors. The answer is the same on every machine.
//
//   cubin ──► sass ──► flow, blocks ──► paths ───┐
//     │                    ▲                     ├─► replay ──► sm ──► grid ──► estimate
//     └──► trace ──────────┴─► footprint ──► sharing, traffic
//
// Only what is right of `footprint` and `paths` knows the card.
#pragma once

#include "estimate/limit.h"
#include "estimate/profile.h"
#include "estimate/trace.h"

// What the trace does not say of a launch.
typedef struct {
    int resident_blocks; // That one multiprocessor of the card can hold.
    int most_blocks;     // The same, were its registers and shared memory no limit.
    double shared_bytes; // Of a block.
    // How much other data has gone through L2 since the launch's own was last there: 0 for a
    // repeat, and INFINITY after a flush.
    double bytes_since_use;
    bool is_doubtful; // It may have been steered by data that the simulator left unfinished.
    bool prices_cures;
} EstimateSetting;

typedef struct {
    SimPlace place; // Its file is the module's.
    double share;   // Of the kernel's time, from 0 to 1.
} LineShare;

typedef struct {
    CureKind cure;
    SimPlace place; // No line, for a cure of the whole launch.
    double saves_ms;
} CureSaving;

typedef struct {
    char *declined; // A clause that says why there is no estimate, with all else zero; or NULL.
    double busy_ms, low_ms, high_ms;
    double cold_ms; // With nothing of its data in L2.
    TimeLimit limit;
    double dram_bytes, footprint_bytes;
    double instructions; // Of warps, in the machine code.
    int resident_blocks;
    double waves;
    GArray *lines;   // Of LineShare.
    GArray *savings; // Of CureSaving: those that are worth a thought, the greatest first.
} Estimate;

// Never NULL.
Estimate *estimate_launch(const KernelTrace *trace, const CardProfile *card,
                          EstimateSetting setting);
Estimate *estimate_declined(const char *why);
void estimate_free(Estimate *estimate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimate, estimate_free)
