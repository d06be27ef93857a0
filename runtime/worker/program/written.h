// The times of a program as it was written: one run, in a new process, with nothing added.
#pragma once

#include "model/plan/plan.h"
#include "model/product/times.h"
#include "worker/program/history.h"

// The host bar: the time in main() that the main thread spent outside CUDA's calls.
void written_add_host(Times *times, const History *history);
// The stopwatch column: the time spent in each bar's calls, and in the waits that follow them.
void written_add_calls(Times *times, const History *history, const Plan *plan);
// The busy column and the timeline, from a traced run and the plan that was drafted from it.
void written_add_trace(Times *times, const History *traced, const Plan *plan);
// The calls, by line. `traced` may be NULL.
void written_list_calls(Capture *capture, const History *plain, const History *traced);
