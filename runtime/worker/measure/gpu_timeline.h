// The trace of one run: when each call was made, and when the GPU did its work.
#pragma once

#include "worker/measure/gpu.h"

// Replaces `trace` with that of the last run, whose slots hold the times of their calls. `work` is
// an array of Interval in order of their starts, and is empty without CUPTI.
void gpu_timeline(const Gpu *gpu, const GArray *work, Trace *trace);
