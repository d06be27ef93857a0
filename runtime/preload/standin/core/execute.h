// Hands a launch to the survey, and acts out for the program what came of it.
#pragma once

#include "preload/standin/core/modules.h"

// Prints what the kernel prints, and spoils the context if it faults. The report holds until the
// next launch, and is NULL if this one was left out.
const SimReport *execute_launch(Function *function, const SimLaunch *launch, int64_t call);
