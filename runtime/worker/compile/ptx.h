// Facts about a kernel, read from its PTX and from what ptxas printed.
#pragma once

#include "base/json.h"

// The text of the function with this symbol, from its header to its closing brace; or NULL. Free
// with g_free.
char *ptx_function(const char *ptx, const char *symbol);
// Adds registers, shared memory, spills and what the code does to a report's kernel, which must
// have its "symbol".
void ptx_describe(json_t *kernel, const char *ptx, const char *log);
// The symbols of the variables in global memory that the code uses, as an array.
json_t *ptx_variables(const char *ptx);
