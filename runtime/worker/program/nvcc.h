// Runs nvcc on a user's program, as they would, and adds what an older or untidy one needs.
#pragma once

#include "worker/compile/tools.h"
#include "worker/program/sources.h"

// What nvcc leaves in the scratch folder: this, and for each source of kernels NAME.cu, NAME.ptx
// and NAME.debug.ptx.
#define NVCC_PROGRAM "warpwatch-program"

// *log gets ptxas's account of each kernel; free it with g_free. For each dropped call that had to
// be stood in for, `notes` gains its "file", "line" and "text". Errors are at the user's lines.
bool nvcc_build(const Sources *sources, int arch, const Scratch *scratch, char **log, json_t *notes,
                GError **error);
// The machine code of one of those files, with its lines; NULL if that fails.
GBytes *nvcc_assemble(const Sources *sources, int arch, const char *ptx_path);
// NAME, for NAME.cu. Free with g_free.
char *nvcc_stem(const char *source);
