// Runs a launch on the simulator, within the run's budget.
#pragma once

#include "preload/standin/core/modules.h"

// Prints what the kernel prints, enters it in the ledger, and spoils the context if it faults.
void simulate(Function *function, const SimLaunch *launch, int64_t call);

// Takes work that is no launch out of the budget. If it does not fit, the caller leaves it out,
// and says that the output cannot be trusted.
bool simulate_afford(double instructions);
