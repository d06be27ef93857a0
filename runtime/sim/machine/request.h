// A warp's request to memory, and the memory that serves it.
#pragma once

#include "sim/memory.h"
#include "sim/subscript.h"

enum { WIDEST_ACCESS = 16, REPORTED_CONFLICTS = 32 };

// For each granule of an array, up to two writes and two reads that nothing has ordered.
typedef struct {
    uint64_t *write, *read, *second_read, *second_write;
    uint64_t *extra; // A hash of the last store's inputs; or in a trial, the value before it.
    unsigned shift;  // A granule is 1 << shift bytes.
} Records;

// What one machine has touched of an allocation in one way, and its first such access.
typedef struct {
    SimBytes *bytes;
    uint64_t ordinal;
    uint32_t place, access_bytes;
} Touched;

// One machine's window on a global allocation, a block's shared array, or the arguments.
typedef struct {
    const Array *array;
    uint64_t base, bytes;
    char *data;
    uint64_t *written;
    Records records;
    Watch *watch;           // Global memory only, as are the rest.
    unsigned allowed;       // The kinds of access that the watch already knows of.
    uint8_t *dirty;         // For each page: this machine has written to it.
    uint64_t *wrote, *read; // A bit for each byte.
    Touched touched[SIM_ATOMIC + 1];
    bool read_by_cache;                    // Some of the reads in its records were by __ldg.
    uint64_t reported[REPORTED_CONFLICTS]; // Each stands for a race that need not be told again.
} MemoryView;

// Where an unwritten value came from.
typedef struct {
    const Array *array; // NULL: a shuffle from a lane that was not there.
    int64_t offset;
    uint32_t place;
    uint8_t bytes; // Of the read.
    bool computed; // It has been through arithmetic since, so it is no mere copy.
    bool stray;    // The read had left its row.
} UnwrittenOrigin;

typedef enum { PLAIN, VOLATILE, STRONG } Strength;

// What an access is for, which decides what it can race with.
typedef enum {
    ROLE_PLAIN,
    ROLE_CACHED,             // A load through the read-only cache.
    ROLE_IDLE = ROLE_CACHED, // Among writes: an update that changed nothing.
    ROLE_VOLATILE,
    ROLE_FLAG,   // A volatile store after a fence.
    ROLE_SIGNAL, // A poll, or a load or a store that is known to be of a flag.
    ROLE_ATOMIC,
    ROLE_BLOCK_ATOMIC, // In global memory, with the scope of one block.
    ROLE_DISPLACED,    // Among reads: a plain store whose place atomics have taken.
} AccessRole;

typedef struct Shape Shape;
typedef uint64_t Combine(uint64_t old, uint64_t b, uint64_t c);

// The memory access that is under way.
typedef struct {
    _Alignas(64) uint64_t at[SIM_LANES];
    uint64_t offsets[SIM_LANES];            // In the array being served; idle lanes copy the first.
    char values[SIM_LANES * WIDEST_ACCESS]; // Lane after lane. An atomic's are the old ones.
    uint64_t b[SIM_LANES], c[SIM_LANES];    // An atomic's operands.
    Combine *combine;
    Shape *shape;               // Of the lanes being served.
    const Subscript *subscript; // Of the current op, or NULL.
    uint32_t mask;
    unsigned bytes;
    SimAccess access;
    Strength strength;
    AccessRole role;
    unsigned modifiers; // Those of signal.h.
    bool result_used;
    bool floating, combined, reads_old, changed; // Of an atomic.
    uint8_t sum_type;       // The SimType of an atomic's sum, if its rounding is to be judged.
    unsigned counted_bytes; // 0 if it is not counted.
    int counted_offset;
    bool tallied, strayed; // Some of its lanes have been counted; have been out of bounds.
    // In for a store, and out for a load: the lanes with unwritten bytes, and which bytes.
    uint32_t unwritten_lanes;
    uint32_t unwritten_addresses; // Those of a load's that are so because of their address.
    uint16_t unwritten[SIM_LANES];
    UnwrittenOrigin origins[SIM_LANES];
} MemoryRequest;
