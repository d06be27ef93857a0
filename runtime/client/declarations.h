// Asks the compiler for the kernels that a source's macros make.
#pragma once

#include "base/error.h"
#include "model/code/outline.h"

// A definition with an empty body for each kernel that the outline of the gathered file at `path`
// cannot see. It waits for a worker of its own. Free with g_free.
char *declarations_of_hidden_kernels(const Outline *outline, const char *path, GError **error);
