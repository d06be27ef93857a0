// A mistake that no one launch shows, but only the way of a value from the host, through the
// kernels, and back. It belongs to its Inspection.
#pragma once

#include "model/inspection/inspection.h"

typedef enum {
    FLAW_STREAM_RACE, // `first` and `second` touch the same bytes in no promised order.
    FLAW_UNWRITTEN,   // `first` left out elements, and `second` gave them to the host.
    FLAW_UNREAD,      // `first` left out elements of its input, for a plain cause.
    FLAW_UNUSED,      // What `first` wrote goes nowhere. `second` took only a part, if anything.
} FlawKind;

typedef enum {
    WORK_NONE,
    WORK_LAUNCH,
    WORK_COPY_IN,
    WORK_COPY_OUT,
    WORK_COPY,
    WORK_MEMSET,
    WORK_LIBRARY, // A call of cuBLAS or cuRAND, or a kernel of Thrust's or CUB's.
} FlawWork;

typedef struct {
    FlawWork work;
    const char *kernel; // Of a launch.
    int parameter;      // The kernel's that points into the array, or -1.
    // A script's calls are numbered as plan_work_op has it, and a program's by their sites.
    gint64 call;
    Place called_at; // Of a program's call.
    Place at;        // In the kernel.
    AccessKind access;
} FlawParty;

// Why a launch left elements out. All but the first are plain: the cure was seen to reach them, or
// the blocks can do nothing but repeat each other.
typedef enum {
    GAP_UNEXPLAINED,
    GAP_ROUNDS_DOWN,
    GAP_NO_BLOCK_INDEX,
    GAP_NO_THREAD_INDEX,
    GAP_AXES_SWAPPED,
} GapCause;

typedef enum {
    HOST_USE_UNKNOWN,
    HOST_USE_NONE,
    HOST_USE_POSSIBLE, // A library read them, or they lie between the fields of structs.
    HOST_USE_SEEN,
} HostUse;

typedef struct Flaw {
    FlawKind kind;
    FlawParty first, second;
    const char *array;
    gint64 element, count; // The first element that it concerns, and how many there are,
    gint64 total;          // among this many.
    int element_bytes;

    GapCause cause;
    int axis; // From 0 for x.
    Index3 grid, block;
    HostUse host_use;
    Place used_at;

    bool in_graph;    // The two are nodes of one launch of a graph.
    bool same_values; // The two are one launch made twice, which reads nothing that it writes.
    bool allowed;
} Flaw;

// The names of the enums' values, as stored. Each list ends with NULL.
extern const char *const flaw_names[], *const flaw_work_names[];
extern const char *const gap_cause_names[], *const host_use_names[];

// The id of its finding.
const char *flaw_id(FlawKind kind);
