// Finds the host functions that a draft calls: in the script's `host`, or in its kernel source.
#pragma once

#include "base/json.h"
#include "model/code/origin.h"

// Whether `name` is not the script's `host`'s, but a CPU function beside the kernels.
bool host_code_is_files_own(const Origin *origin, const char *name);
// Sets the draft's "host" to the source of all the host functions that it calls, if there is any.
void host_code_add(const Origin *origin, json_t *draft);
