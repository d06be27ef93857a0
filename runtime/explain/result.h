// Runs and sweeps as the public JSON of `warpwatch run --json` and `warpwatch sweep --json`.
#pragma once

#include "explain/sweep.h"

#define RESULT_FORMAT 1

// The run must have data.
json_t *result_json(const Run *run);
// The members that say where times came from: "format", "source", "device" and, for a recording,
// "recorded".
json_t *result_heading(const Run *run);
// What `expect` and placeholders see: the result, with its phases and labels at the top, and its
// findings by id.
json_t *result_for_script(const Run *run);
// At least one of its runs must be complete.
json_t *sweep_json(const Sweep *sweep);
