// One piece of work for a stream or a graph. It never changes once it is made.
#pragma once

#include "model/stream_order.h"
#include "preload/standin/core/call.h"

typedef struct Work Work;

typedef struct {
    enum cudaGraphNodeType node_type;
    // Any of these may be NULL.
    void (*run)(const Work *work);
    void (*queued)(const Work *work, Serial serial); // Each time that it is.
    void (*clear)(Work *work);
    bool (*reaches_host)(const Work *work); // If so, it is left out once the program has ended.
    Serial (*awaits)(const Work *work);     // The event that a graph's node waits for.
} WorkKind;

// The first member of each kind's own struct.
struct Work {
    const WorkKind *kind;
    int64_t call; // The number of the call that asked for it.
};

// `bytes` is the size of the kind's struct, which starts as zeros.
void *work_new(const WorkKind *kind, size_t bytes);
Work *work_ref(Work *work);
// Takes NULL.
void work_unref(Work *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Work, work_unref)

// Work that calls a function of the program's, and work that does nothing.
Work *work_of_function(cudaHostFn_t function, void *data);
Work *work_of_nothing(void);
