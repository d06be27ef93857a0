// Builds C++ source into a shared object with the host's compiler.
#pragma once

#include "base/error.h"
#include "base/json.h"

// {"module": base64, "flags": "g++ -O3"}. With no compiler the error is ERROR_UNAVAILABLE.
json_t *native_compile(const char *source, const char *script, GError **error);
