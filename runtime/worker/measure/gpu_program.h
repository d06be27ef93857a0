// Executes a plan's program on the GPU, with the stopwatches where the plan puts them.
#pragma once

#include "worker/measure/gpu.h"

// It lasts as long as the process.
Gpu *gpu_new(Data *data);
// One op of the program. A graph's launches are its own affair.
bool gpu_perform(Gpu *gpu, const Op *op, GError **error);

typedef enum {
    NOTE_STOPWATCHES, // Only the stopwatches get times, so that nothing else is in them.
    NOTE_CALLS,       // Each op gets the times of its call.
    NOTE_TRACED,      // The same, and the tracer is told which op each CUDA call is for.
} Noting;

// The whole program and a last wait.
bool gpu_execute(Gpu *gpu, Noting noting, GError **error);
