// The machine that checks a plan where there is no GPU: it runs every block in the simulator.
#pragma once

#include "worker/measure/machine.h"
#include "worker/measure/simulation.h"

typedef struct {
    Machine machine;
    GMappedFile *ptx; // Optimised, with line numbers.
    double limit_s;   // For one run.
    Simulation *last;
    gint64 (*reach)[2]; // For each buffer, how many bytes before and after it the last run wrote.
    Simulated outcome;
} Simulator;

// From now on SIGUSR1 ends the task in hand and not the process, which keeps its data.
Simulator *simulator_new(Data *data);
// Whether that signal has come since the plan was loaded. It suits SimLaunch's `cancelled`.
bool simulator_is_interrupted(void *unused);
