// One recorded run as a page shows it. All that it holds is worded and formatted here.
#pragma once

#include "explain/sweep.h"
#include "output/site/pool.h"

// `run` is complete. Its bars, notes, timeline, roofline and code.
json_t *runs_json(Pool *pool, const Run *run);
// The chart and its words, or null for a sweep with fewer than two recorded points.
json_t *runs_sweep_json(Pool *pool, const Sweep *sweep);
// The machine code of a run that has it, or null.
json_t *runs_assembly_json(Pool *pool, const Run *run);
