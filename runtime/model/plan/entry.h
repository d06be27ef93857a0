// The short form launches a source's only kernel. Where macros or an #if hide which that is, its
// build names no kernel at first, and the compiler finds it.
#pragma once

#include "base/json.h"

// `line` is the script's, for the error if there is not exactly one kernel.
void build_leave_entry_open(json_t *build, int line);
int build_entry_line(const json_t *build);
bool build_lacks_entry(const json_t *build);
// A copy that names the kernel that was found.
json_t *build_with_entry(const json_t *build, const char *kernel);
// A copy of any build as its draft had it, and so without a kernel that was found.
json_t *build_as_drafted(const json_t *build);
