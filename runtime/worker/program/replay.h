// Measures a program's calls under the toggles, by having its own process make them again.
#pragma once

#include "model/plan/plan.h"
#include "worker/measure/measurement.h"
#include "worker/program/history.h"

// Why these calls cannot be made again faithfully, as a clause; or NULL. Free with g_free.
char *replay_obstacle(const History *history);
// The same, for what only a run that tried to keep them can tell. Static.
const char *replay_keeping_obstacle(const Process *process);
// How a plan's replay departs from the program beyond what its toggles say, or NULL. Static.
const char *replay_caveat(const History *history, const Plan *plan);
// Why the program could not start CUPTI, as a clause; or NULL. Free with g_free.
char *replay_trace_problem(const Log *log);

typedef struct Replay Replay;

// It borrows all three. The process must be waiting, and the plan drafted from its history.
Replay *replay_new(Process *process, const History *history, const Plan *plan);
void replay_free(Replay *replay);
// One run each, as an Executor's. On failure the error is a clause, and the process is of no more
// use.
bool replay_run(Replay *replay, Measurement *part, GError **error);
bool replay_trace(Replay *replay, Times *times, GError **error);
