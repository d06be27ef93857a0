// The files of a new exercise.
#pragma once

#include "base/error.h"

// Paths and their texts in turn, the script first, and then NULL. With `lab`, that file is the
// solution, and the starter is its first kernel with the body left out. Free with g_strfreev.
GStrv scaffold_exercise(const char *script, const char *lab, GError **error);
