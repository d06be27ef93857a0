// A ladder is a script whose knobs "size" and "variant" choose among kernels, with one launch for
// each choice. Its rungs test the estimates against measurements.
#pragma once

#include "client/dispatcher.h"

// Of Settings: every variant at every size, with nothing copied. NULL for a script that is no
// ladder.
GPtrArray *ladder_rungs(Experiment *ladder, GError **error);
// What a run of a rung gave, or NULL for nothing.
const TimeEstimate *ladder_estimate(const Run *run);
