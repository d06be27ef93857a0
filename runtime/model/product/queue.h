// Finds, from the times of a program's launch calls, whether they filled the GPU's queue.
#pragma once

#include "model/product/times.h"

typedef struct {
    int op;
    gint64 began_ns, ended_ns; // Of the call.
    gint64 done_ns;            // When the GPU finished its work; 0 when that is unknown.
} QueuedCall;

// `calls` followed one another with no wait between them. Those whose work was not traced count as
// done at `drained_ns`, the end of the wait after them. All zeros if the queue never filled.
FullQueue queue_find(const QueuedCall *calls, int count, gint64 drained_ns);
