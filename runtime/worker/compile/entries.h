// A report's kernels and variables, from the PTX and from what ptxas printed, which is `log`.
#pragma once

#include "model/plan/report.h"
#include "ptx/source.h"
#include "worker/compile/tools.h"

// Adds registers, shared memory, spills and what the code does to a kernel that has its "symbol".
void entries_describe(json_t *kernel, PtxSource *ptx, const char *log);
// Adds each kernel of one file's PTX to an array, described but with no name yet. "param_bytes"
// lists its parameters' sizes.
void entries_read(json_t *kernels, const char *text, const char *log);
// Gives them short names that differ from each other, and their parameters' types.
void entries_name(json_t *kernels, const Scratch *scratch);
// Whether some parameter of these kernels has no name.
bool entries_lack_names(const json_t *kernels);
// Names the parameters of each kernel that lacks a name, and spells their types, from a -G build.
void entries_name_params(json_t *kernels, const char *debug_text);
// What the source calls each kernel of the PTX, with its namespaces. Free with g_strfreev.
GStrv entries_list(const char *text, const Scratch *scratch);
// The symbols of the user's variables in global memory that the code uses, as an array.
json_t *entries_variables(PtxSource *ptx);
// The path that each `.file` directive gives. Free with g_strfreev.
GStrv entries_files(const char *text);
