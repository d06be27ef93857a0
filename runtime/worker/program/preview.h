// Counts and hazards for an edit that touched only kernels, without waiting for nvcc. NVRTC
// compiles the new kernels, and the last build's host code runs them on the stand-in.
#pragma once

#include "worker/program/process.h"

// Equal for two versions of a program that differ only inside device functions. Free with g_free.
char *preview_key(const Sources *sources);
// A preliminary inspection, or NULL where NVRTC cannot take these kernels. `binary` was built from
// sources with the same key.
json_t *preview_inspect(const Binary *binary, const Sources *sources, ProcessOptions options);
