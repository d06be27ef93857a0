// A plan's buffers on the device and on the host, and the untimed work on them.
#pragma once

#include "worker/measure/gpu.h"

bool gpu_allocate(Gpu *gpu, GError **error);
// The untimed work before a sample, ending in a wait.
bool gpu_restore(Gpu *gpu, int start, GError **error);
// A copy in or out, a copy within the device, and a memset.
bool gpu_copy(Gpu *gpu, const Op *op, GError **error);
bool gpu_copy_on_device(Gpu *gpu, const Op *op, GError **error);
bool gpu_memset(Gpu *gpu, const Op *op, GError **error);
// A Backend's `output` and `guards`.
const char *gpu_output(Backend *machine, int buffer, GError **error);
bool gpu_guards(Backend *machine, int buffer, guint8 *bands, GError **error);
