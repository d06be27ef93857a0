// Turns a compiler's log into errors at the script's own lines.
#pragma once

#include "base/error.h"

// Sets `error` from the log of NVRTC, nvcc or the host compiler, which was given `source`. Returns
// false.
bool diagnose_log(const char *log, const char *source, const char *script, GError **error);
