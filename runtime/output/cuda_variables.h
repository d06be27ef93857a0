// An exported program's __device__ variables, which every run must find as the first did.
#pragma once

#include "output/writer.h"

// The names of those that main() can name and must restore. Free with g_strfreev.
char **variables_to_restore(const Writer *writer);
