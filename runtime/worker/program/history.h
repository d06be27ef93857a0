// What one run of a program did: a checked copy of the shim's log, with each call's line, the
// memory that it names and the wait that ended its work.
#pragma once

#include "model/plan/op.h"
#include "model/product/capture.h"
#include "model/stream_order.h"
#include "worker/program/process.h"

enum { NOWHERE = -1 }; // For an index of a call or an allocation.

typedef struct {
    LogSite log;
    const ApiFunction *function;
    char *spelling;       // The function as a source spells it; "launch" for <<< >>>.
    const Kernel *kernel; // NULL for anything but the launch of a known kernel.
    const char *name;     // The kernel's, or else the spelling.
    GArray *path;         // Of Place: the user's lines that led to it, from main() inwards.
    Place place;          // The last of them; line 0 if there is none.
    int first_call;
    int word_allocations[LOG_WORDS]; // What the first launch's `words` pointed into.
} Site;

typedef struct {
    guint64 address, bytes;
    CallKind kind;
    int made_by, freed_by;
} ProgramAllocation;

typedef struct {
    LogCall log;
    const Site *site;
    CallKind kind;
    bool starts_up; // It paid for the driver or the context.

    int target, source;          // The allocations that its addresses lie in, freed ones too.
    bool to_device, from_device; // For a copy.
    bool works;                  // It queued work, or a launch was refused;
    OpKind op;                   // and this is the kind.

    int lane;          // Its stream, by order of appearance. The default stream is 0.
    bool non_blocking; // That stream does not wait for the default one.
    bool staged;   // It is a copy from pageable memory, which the driver took before it returned.
    int waited_by; // The call by whose return its work was sure to have ended.

    gint64 work_start_ns, work_end_ns, busy_ns; // All 0 unless it was traced.
} Call;

typedef struct {
    Site *sites;
    int site_count;
    Call *calls; // In the order in which they began.
    int call_count;
    GArray *allocations; // Of ProgramAllocation.
    GArray *works;       // Of LogWork, whose call is checked.
    GArray *host_memory; // Of LogHostMemory, whose call is checked.
    Binary *binary;
    StreamOrder *order; // A call's serial is its index plus 1. NULL until queues_follow.
    int lane_count;
    gint64 start_ns, end_ns; // Of main().
    bool whole;              // No call was left out of the log.
    bool traced;
    Place stopped_at; // Where a signal found it.
} History;

// It borrows from the binary and the sources.
History *history_new(const Process *process, Binary *binary, const Sources *sources);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument.
#define FOR_EACH_CALL(call, history)                                                               \
    for (Call *call = (history)->calls; call < (history)->calls + (history)->call_count; call++)
// NOLINTEND(bugprone-macro-parentheses)

// Whether the program launches just one graph, and captures no copy or library's call into any.
bool history_has_plain_graph(const History *history);
// NULL for NOWHERE.
const ProgramAllocation *history_allocation(const History *history, int index);
// The two may come from different runs of one program.
bool site_equals(const Site *a, const Site *b);
// Whether an error is the program's. "Not ready" from a query is an answer, and the runtime refuses
// destructors that run after it has gone.
bool site_error_counts(const Site *site, int error);
// Whether a function's row has this letter among its words.
bool call_takes(const Call *call, char meaning);
// Whether it waited for the GPU, or found that there was no need to.
bool call_is_wait(const Call *call);
bool call_needs_context(const Call *call);
gint64 call_ns(const Call *call);
// Empty for NULL. The caller owns its strings.
CallPlace call_place(const Call *call);
