// A run as the host made it, call by call. A script's plan and a program's log both become one of
// these, so that the same habits are found in both.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"
#include "model/product/times.h"

// Device memory that a call's work uses.
typedef struct {
    guint64 address, bytes;
    bool writes;
} DeviceRange;

typedef struct {
    OpKind kind;
    int site; // Calls from one line, reached by one path, have the same. It is below `site_count`.
    const char *name, *file; // Borrowed. `file` is NULL for the plan's own script.
    int line;
    double weight; // How many calls it stands for, where a log had no room for them all.

    int stream;        // 0 is the default stream.
    bool non_blocking; // Its stream does not wait for the default one.
    bool blocks;       // It returns only when the work ahead of it has ended.
    bool needs_wait;   // The host may use what it does, with nothing but a wait between.
    bool is_timed;     // A stopwatch holds it.
    bool by_library;   // A library such as Thrust made it, at that line.

    bool async, pinned;
    bool has_neighbour;                          // A small allocation, made while another was live.
    int freed_by;                                // An allocation's free, as an index; or -1.
    guint64 bytes, host_address, device_address; // A device copy's source stands for the host's.
    double blocks_launched, block_threads;
    guint first_range, range_count; // None where they are not known.

    double start_ms, end_ms; // These are NaN where they were not measured.
    double busy_ms;          // 0 for a call that gives the GPU no work.
    double own_ms;           // What it took beyond waiting for the work ahead of it.
} HostCall;

typedef struct {
    GArray *calls;  // Of HostCall.
    GArray *ranges; // Of DeviceRange.
    int site_count;
    double work_ends_ms;
} HostCalls;

HostCalls *host_calls_new(void);
void host_calls_free(HostCalls *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostCalls, host_calls_free)

// Works out its `own_ms`.
void host_calls_add(HostCalls *calls, HostCall call);
// For the call that was added last.
void host_calls_add_range(HostCalls *calls, DeviceRange range);

static inline const HostCall *host_call(const HostCalls *calls, int index) {
    return &g_array_index(calls->calls, HostCall, index);
}

// Whether the two use the same bytes. With `by_writing`, one of them must write those.
bool host_calls_overlap(const HostCalls *calls, const HostCall *a, const HostCall *b,
                        bool by_writing);

// A call for each op of a script's `program`, with the times that its trace has.
HostCalls *host_calls_of_plan(const Plan *plan, const Report *report, const Trace *trace);
