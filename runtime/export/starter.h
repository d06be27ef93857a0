// The scripts that `warpwatch new` writes.
#pragma once

#include "base/error.h"

// A script around the kernels of `source_path`, to be saved as `script_path`. Free with g_free.
char *starter_around(const char *source_path, const char *script_path, GError **error);
