// How a simulated launch ended, in the one wording that scripts, programs and marks all give.
#pragma once

#include "model/inspection/inspection.h"
#include "survey/launch.h"
#include "survey/policy.h"

typedef enum {
    ENDING_WHOLE,
    ENDING_IN_PART,     // Some or all of its blocks were left out, or it was cut short.
    ENDING_UNSUPPORTED, // The simulator cannot run it, though a GPU may.
    // The rest end the run.
    ENDING_CANCELLED,
    ENDING_CRASHED, // A GPU would fault.
    ENDING_DEADLOCKED,
    ENDING_ENDLESS,
} Ending;

// `report` is NULL for a launch that was left out.
Ending ending_of(const SimReport *report, const Policy *policy);
TroubleKind ending_trouble(Ending ending);
// A clause that names the kernel and its line, for an ending that is a trouble. Free with g_free.
char *ending_describe(Ending ending, const char *kernel, const SimReport *report,
                      const Policy *policy);
uint64_t ending_blocks_finished(const SimReport *report);
