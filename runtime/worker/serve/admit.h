// What the worker makes sure of before any child runs a plan.
#pragma once

#include "model/plan/report.h"
#include "worker/serve/child.h"

// The front end checked the plan against the report, but the worker does not take that on trust.
bool admit_calls(const Plan *plan, const Report *report, GError **error);
// That the host has room for its buffers, if need be once the runners have been stopped.
bool admit_memory(Children *children, const Plan *plan, GError **error);
// With large buffers, the host's runner gives up its copy to make room for the simulator's. Its
// samples and the right answers are kept.
void admit_simulator(Children *children, const Plan *plan);
