// A warm-up for new code on buffers that are already warm. It runs the launches on the right data,
// and spares the bus: its inputs come from spare copies on the device, and nothing is copied out.
#pragma once

#include "worker/measure/gpu.h"

// Makes those copies, unless they are there or would be large.
bool gpu_rehearsal_prepare(Gpu *gpu, GError **error);
// Whether the loaded plan can be rehearsed.
bool gpu_rehearsal_is_ready(const Gpu *gpu);
bool gpu_rehearse(Gpu *gpu, GError **error);
