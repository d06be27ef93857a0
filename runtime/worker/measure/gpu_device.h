// Starting the driver, choosing a GPU and learning its facts.
#pragma once

#include "worker/measure/gpu.h"

// Starts the driver, and fills in the GPU's facts. An index of -1 picks the least busy.
bool gpu_open(Gpu *gpu, int index, GError **error);
// A failure is kept for the first load to report.
void gpu_create_context(Gpu *gpu);
// The rate of a large pinned copy.
bool gpu_measure_bus(double *mbs, GError **error);
