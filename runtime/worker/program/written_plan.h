// A program's plan as it was written: its calls in the order in which they came, with nothing
// added.
#pragma once

#include "model/plan/plan.h"
#include "worker/program/history.h"

// It holds the start of a long program, and marks around each phase. A mark's "call" is the first
// or the last of its phase, and a host op's is the call that follows it.
Plan *written_plan(const History *history, const Sources *sources, bool on_gpu, GError **error);
