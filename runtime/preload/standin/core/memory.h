// The program's allocations, and what kind of memory an address is in.
#pragma once

#include "preload/standin/core/call.h"
#include "preload/standin/core/watch.h"
#include "survey/survey.h"

typedef enum {
    REGION_PAGEABLE, // Anything that the runtime does not know.
    REGION_FREED,    // It was device memory.
    REGION_DEVICE,
    REGION_VARIABLE, // A module's.
    REGION_ARRAY,
    REGION_MANAGED,
    REGION_PINNED,
    REGION_REGISTERED,
} RegionKind;

typedef struct {
    RegionKind kind;
    uint64_t start, bytes; // Both 0 for pageable memory.
    unsigned flags;
} Region;

// The flags of an allocation that outlasts a reset, as a __managed__ variable does.
#define REGION_LASTING 0x80000000U

SimMemory *memory_simulated(void);
// What inspects the launches in this memory.
Survey *memory_survey(void);
Region memory_find(uint64_t address);
// Whether the host can use it as it stands, and whether a kernel can.
bool region_is_on_host(Region region);
bool region_is_for_kernels(Region region);
// Whether a range that starts in the region also ends in it. Pageable memory has no known end.
bool region_holds(Region region, uint64_t address, uint64_t bytes);

// No bytes give NULL, and succeed.
cudaError_t memory_allocate(void **pointer, uint64_t bytes, RegionKind kind, unsigned flags);
cudaError_t memory_register(void *pointer, uint64_t bytes, unsigned flags);
// `region` is a live one that memory_find gave. No queued work may still use it.
void memory_release(Region region);
// Frees all but the modules' variables.
void memory_reset(void);
uint64_t memory_free_bytes(void);

// Copies between any two kinds of memory. False if an allocation has gone.
bool memory_transfer(uint64_t to, uint64_t from, uint64_t bytes);
// Watches a range for a missing wait, if it lies in memory that both sides use.
void memory_watch(WatchKind kind, uint64_t address, uint64_t bytes, Serial serial, int64_t call);

// Fills a range that kernels can reach with a value of 1, 2 or 4 bytes.
bool memory_fill(uint64_t address, uint64_t bytes, uint32_t value, unsigned value_bytes);
// For a range that a library has read.
void memory_mark_read(uint64_t address, uint64_t bytes);
// For a range that the caller has filled itself, or should have if it is `doubtful`.
void memory_mark_written(uint64_t address, uint64_t bytes, bool doubtful);
