// The order of a plan's work, and what is still running on the GPU at each of its stopwatches.
#pragma once

#include "model/plan/plan.h"
#include "model/stream_order.h"

// What a program's own call among several streams does for their order, as its op's "ordering".
typedef enum {
    ORDERING_NONE,
    ORDERING_RECORD, // The op's "event".
    ORDERING_FOLLOW, // Its stream waits for that event.
    ORDERING_AWAIT_EVENT,
    ORDERING_AWAIT_STREAM,
    ORDERING_AWAIT_ALL,
} Ordering;

Ordering op_ordering(const Op *op);
// For a copy or a memset.
Transfer op_transfer(const Plan *plan, const Op *op);

// The order of the ops of its `program`, each of which has a serial. Those that queue nothing are
// on STREAM_HOST. `before` has ended by the first of them, and `after` follows them all.
StreamOrder *plan_stream_order(const Plan *plan);
Serial plan_serial(const Plan *plan, const Op *op);

// Whether a timed launch's stopwatch stops with no wait, so that its reading says nothing of the
// work.
bool plan_unwaited(const Plan *plan, int watch);
// An untimed launch that is still running when this stopwatch starts, and that one of the
// stopwatch's own calls must wait for; or NULL.
const Op *plan_backlog(const Plan *plan, int watch);
// How long the call of a copy holds the host.
TransferWait op_transfer_wait(const Plan *plan, const Op *op);
// Whether the op asks for an asynchronous copy of pageable memory, which CUDA cannot give.
bool op_is_pageable_async(const Plan *plan, const Op *op);
