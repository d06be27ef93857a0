// A plan's module on the GPU: its kernels, constants and __device__ variables.
#pragma once

#include "worker/measure/gpu.h"

// Takes the cubin, and keeps the loaded module if it is the same one. Loading is left until later.
bool gpu_code_take(Gpu *gpu, FileRef cubin, GError **error);
// Gives a launch's slot its function, loading the module if need be.
bool gpu_code_resolve(Gpu *gpu, const Op *launch, GError **error);
// Gives the __device__ variables the values that they have when a program starts.
bool gpu_code_restore(Gpu *gpu, GError **error);
