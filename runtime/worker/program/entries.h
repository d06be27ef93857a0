// The kernels of a whole program, read from its PTX.
#pragma once

#include "model/plan/report.h"
#include "worker/compile/tools.h"

// Adds each kernel of one file's PTX to an array as a report has them, but with no name yet.
// "param_bytes" lists its parameters' sizes. `log` is what ptxas printed.
void entries_read(json_t *kernels, const char *ptx, const char *log);
// Gives them short names that differ from each other, and their parameters' types.
void entries_name(json_t *kernels, const Scratch *scratch);
// The path that each `.file` directive gives. Free with g_strfreev.
GStrv entries_files(const char *ptx);
