// The order of a script's measurement on the GPU: bars first, then the check, the samples that
// settle the bars, and the trace.
#pragma once

#include "worker/serve/job.h"

bool measure_on_gpu(Job *job);
// Only the first sample, on the runner that is open. False for a plan that needs more than that
// runner, and for one that fails.
bool measure_gpu_first_sample(Job *job);
