// The machine that runs a plan where there is no GPU: it hands the plan's work to a survey.
#pragma once

#include "survey/survey.h"
#include "worker/measure/machine.h"
#include "worker/measure/plan_memory.h"

typedef struct {
    Backend machine;
    GMappedFile *ptx;   // Optimised, with line numbers.
    GBytes *cubin;      // What it was assembled to.
    CardProfile *card;  // Or NULL.
    Device device;      // The card's.
    double timeout_s;   // The user's, which a policy turns into instructions.
    PlanMemory *memory; // As the last run left it.
    gint64 (*reach)[2]; // For each buffer, how many bytes before and after it the last run wrote.
} Simulator;

// What one run of a plan showed. All zeros is an empty one.
typedef struct {
    Ending ending;           // Of the launch that stopped the run, or else that lost its results.
    Measurement measurement; // Only its check: a fault, or why there is nothing to compare.
    GString *output;         // What the kernels printed, up to just past the limit.
    json_t *inspection;
} SimulatedRun;

void simulated_run_clear(SimulatedRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimulatedRun, simulated_run_clear)

// From now on SIGUSR1 ends the task in hand and not the process, which keeps its data.
Simulator *simulator_new(Data *data);
// Gives the loaded plan fresh memory; `start` and the errors are as plan_memory_new has them.
bool simulator_reset(Simulator *simulator, int start, GError **error);
// Runs the plan in that memory. `debug_path` names its PTX built with -G, or is NULL.
SimulatedRun simulator_survey(Simulator *simulator, Policy policy, const char *debug_path);
