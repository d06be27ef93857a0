// An inspection as the page's Warp view needs it: the picture for every position that a reader can
// choose.
#pragma once

#include "explain/lanes/focus.h"
#include "output/site/pool.h"

// An array with each kernel's lines, and their pictures by subject, warp and round.
json_t *kernels_json(Pool *pool, const Inspection *inspection);
// Where the view opens under a cue: [kernel, line, subject, warp, round].
json_t *kernels_opening(const Inspection *inspection, Cue cue);
