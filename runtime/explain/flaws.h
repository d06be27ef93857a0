// What each of a whole run's flaws means for its verdict.
#pragma once

#include "model/inspection/flaw.h"
#include "model/run.h"

typedef enum {
    WEIGHT_NONE,  // Something else tells it better, or shows it to be no mistake.
    WEIGHT_MINOR, // Shown on request.
    WEIGHT_SHOWN, // On screen, in place of "No hazards".
    WEIGHT_WRONG,
} FlawWeight;

FlawWeight flaw_weight(const Run *run, const Flaw *flaw);
// The first with at least this weight, or NULL.
const Flaw *flaws_find(const Run *run, FlawWeight least);
