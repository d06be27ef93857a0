// The order of a plan's work, and what is still running on the GPU at each of its stopwatches.
#pragma once

#include "model/plan/plan.h"
#include "model/stream_order.h"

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
