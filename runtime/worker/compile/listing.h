// A kernel's PTX and SASS as arrays of lines. A line that starts with "//" is the source that the
// next ones came from.
#pragma once

#include "base/json.h"
#include "ptx/source.h"

// `source` is the text that was compiled, with line information and no #line marks. `path` is its
// file as the compiler named it, or NULL for a script's kernels.
json_t *listing_ptx(const PtxSource *ptx, const char *symbol, const char *source, const char *path);
json_t *listing_sass(const char *disassembly, const char *symbol, const char *source,
                     const char *path);
// What nvdisasm prints for a cubin, or NULL without it. Free with g_free.
char *listing_disassemble(GBytes *cubin);
