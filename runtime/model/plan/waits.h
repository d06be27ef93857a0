// What is still running on the GPU at each of a plan's stopwatches, going by the order of its
// calls.
#pragma once

#include "model/plan/plan.h"

// Whether a timed launch's stopwatch stops with no wait, so that its reading says nothing of the
// work.
bool plan_unwaited(const Plan *plan, int watch);
// An untimed launch that is still running when this stopwatch starts, and that one of the
// stopwatch's own calls must wait for; or NULL.
const Op *plan_backlog(const Plan *plan, int watch);
// Whether the op asks for an asynchronous copy of pageable memory, which CUDA cannot give.
bool op_is_pageable_async(const Plan *plan, const Op *op);
