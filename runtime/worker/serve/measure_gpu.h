// The order of a measurement on the GPU: bars first, then the check, the samples that settle the
// bars, and the trace.
#pragma once

#include "worker/serve/job.h"

bool measure_on_gpu(Job *job);
// Only the first sample, on the runner that is open. False for a plan that needs more than that
// runner, and for one that fails.
bool measure_gpu_ahead(Job *job);

// These two also serve a job with no plan, as a whole program's is.
// Waits for its turn at the GPU, and sets *waited if another user had it meanwhile.
bool measure_gpu_take_turn(Job *job, bool *waited);
// Adds the bus's rate and the GPU's other users to its times.
bool measure_gpu_surroundings(Job *job);
