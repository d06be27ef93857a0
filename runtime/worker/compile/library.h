// Builds a script's `library` source, which calls cuBLAS, Thrust or CUB, into a shared object.
#pragma once

#include "base/error.h"
#include "base/json.h"

// {"module": base64} for compute capability `arch`. It needs nvcc, since Thrust and CUB are
// templates that launch kernels.
json_t *library_compile(const char *source, const char *script, int arch, GError **error);
