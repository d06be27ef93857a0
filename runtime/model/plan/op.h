// The kinds of operation that a plan is made of, and the traits of each. Code that cares about a
// trait asks this table, so that a new kind is a row here and a case in the few switches that
// perform or print operations.
#pragma once

#include "base/bounds.h"

#include <stdbool.h>

// A stopwatch, and so a bar.
typedef enum {
    WATCH_HOST,
    WATCH_COPY_IN,
    WATCH_KERNEL,
    WATCH_COPY_OUT,
    WATCH_TOTAL,
    WATCH_STARTUP,
    WATCH_DRIVER,  // The two parts of start-up.
    WATCH_CONTEXT, //
    WATCH_LOAD,    // Loading the module, within a cold first launch.
    WATCH_LABEL,   // The first label; the rest follow.
    // A program's calls between its kernels. No op has these, and plans store the numbers above.
    WATCH_ALLOCATION = WATCH_LABEL + LIMIT_LABELS,
    WATCH_OTHER_CALLS,
    WATCH_COUNT,
    WATCH_NONE = -1,
} WatchId;

typedef enum {
    OP_START, // A bar's stopwatch.
    OP_STOP,
    OP_WAIT,
    OP_COPY_IN, // One buffer, or a part of it.
    OP_COPY_OUT,
    OP_LAUNCH,
    OP_GRAPH, // Replays the `body` launches that follow it.
    OP_HOST,
    OP_REFERENCE,
    OP_SETUP,
    OP_CONSTANT,
    OP_MEMSET,      // A buffer, then the byte.
    OP_COPY_DEVICE, // The target, then the source.
    OP_ALLOCATE,    // The buffer whose life it starts.
    OP_FREE,
    OP_EVENT,   // A program's own cudaEventRecord.
    OP_CLOCK,   // A program's own reading of a CPU clock.
    OP_LIBRARY, // A call of a library, or of a program's graph, whose kernels no report has.
    OP_CALL,    // Any other call of a program's.
} OpKind;

enum { OP_KIND_COUNT = OP_CALL + 1 };

// Where memory lies. These are bits, since most buffers have a copy on each side.
typedef enum {
    SPACE_NONE = 0,
    SPACE_HOST = 1 << 0,
    SPACE_DEVICE = 1 << 1,
    SPACE_BOTH = SPACE_HOST | SPACE_DEVICE,
} Space;

// Whether the GPU has finished all earlier work by the time that the call returns.
typedef enum { BLOCKS_NEVER, BLOCKS_ON_DEFAULT_STREAM, BLOCKS_ALWAYS } Blocking;

typedef struct {
    const char *key;   // Its name in a plan's JSON.
    const char *title; // On a timeline; NULL where the op's own name stands for it.
    WatchId bar;       // The bar that it counts towards, unless it has a label or is untimed.
    Blocking blocks;
    Space reads, writes; // The side of its buffers that it may read, and write.
    int buffers;         // How many of its first arguments must be buffers.
    bool marks;          // It starts or stops a bar's stopwatch, and does no work.
    bool works;          // The GPU is busy with it, and CUPTI has a record of it.
    bool transfers;      // It crosses the bus, so the transfers toggle leaves it out.
    bool launches;       // It runs kernels, so the launch toggle leaves it out.
    bool returns_early;  // Even on the default stream, the call returns before the work is done.
} OpTraits;

const OpTraits *op_traits(OpKind kind);
// False when no kind has this key, which may be NULL.
bool op_kind_named(const char *key, OpKind *kind);
bool watch_is_label(int watch);
// Whether a watch is the kernel's, or a label, which is a part of it.
bool watch_is_kernel(int watch);
