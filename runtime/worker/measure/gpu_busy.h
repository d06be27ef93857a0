// The busy column: what the GPU really did, from CUPTI or else from gated events.
#pragma once

#include "worker/measure/gpu.h"

// Adds one sample of the busy column, and replaces the trace.
bool gpu_trace(Gpu *gpu, Times *times, GError **error);
