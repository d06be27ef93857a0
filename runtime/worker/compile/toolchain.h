// How nvcc must be called on this system, whose C library or g++ may be newer than nvcc is.
#pragma once

#include "worker/compile/tools.h"

// The start of every nvcc command: its path, and options that go before the caller's. `flags` are
// the user's own, which are only looked at, or NULL. NULL if there is no nvcc. Free with
// g_strfreev.
GStrv toolchain_nvcc(char *const *flags, const Scratch *scratch);
// What a cached result of that command depends on. Free with g_free.
char *toolchain_identity(void);
