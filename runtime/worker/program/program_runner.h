// The runner of a user's whole program, in a child of the worker. It keeps the build and the runs
// between requests, so that a toggle costs only a replay.
#pragma once

#include "worker/measure/sampler.h"

typedef struct ProgramRunner ProgramRunner;

// Input on `interrupt_fd` ends a run on the stand-in that only inspects.
ProgramRunner *program_runner_new(int interrupt_fd);
// Takes one of the steps in messages.h.
json_t *program_runner_step(ProgramRunner *runner, const json_t *task, GError **error);
// It runs the replay that PROGRAM_REPLAY has begun.
Executor program_runner_executor(ProgramRunner *runner);
