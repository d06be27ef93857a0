// The plans that are one toggle away from a finished run. While the user reads, the worker takes a
// first sample of each, so that the next key has bars at once.
#pragma once

#include "model/run.h"
#include "script/experiment.h"

// Only for a run that is live, right and so quick that its neighbours cost next to nothing.
bool prefetch_is_worthwhile(const Run *run);
// The "prepare" request, less its id.
json_t *prefetch_request(Experiment *experiment, const Run *run);
