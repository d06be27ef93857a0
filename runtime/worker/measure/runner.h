// The tasks of a child that runs plans: on the GPU, on the CPU, in the simulator, or their host
// code.
#pragma once

#include "worker/measure/host.h"
#include "worker/measure/sampler.h"
#include "worker/measure/simulator.h"

typedef struct Gpu Gpu;

// What a child keeps from one task to the next.
typedef struct {
    Data data;
    Backend *machine;     // NULL for the host's code.
    Gpu *gpu;             // The machine, when it is a GPU.
    Simulator *simulator; // The machine, when it is that.
    Host *host;
    Executor executor;             // What a "sample" task runs.
    json_t *probed;                // For a child that compiles kernels.
    struct HeadStart *head_start;  // The same child's compile of the next edit, or NULL.
    struct ProgramRunner *program; // For a child that runs a whole program.
    bool is_muted;
    bool owes_context, owes_detach;
} Runner;

// A role of "gpu", "cpu" or "simulator" gives it that machine.
void runner_init(Runner *runner, const char *role);
// Does what a task left until its reply was out, so that nobody waited for it.
void runner_catch_up(Runner *runner);

// Returns the reply, or NULL with an error. Each is a row of `tasks` in worker/serve/tasks.c.
typedef json_t *Task(Runner *runner, const json_t *task, GError **error);

// The first four are described in messages.h.
Task task_open;
Task task_load;
Task task_sample;
Task task_survey;
// Checks the last sample against the right answers at the path "expected", if there is one.
Task task_verify;
// Writes the right answers to the path "expected".
Task task_reference;
// Measures the rate of a large pinned copy.
Task task_bus;
// Runs one "part" of the microbenchmarks in worker/calibrate/.
Task task_calibrate;
