// Learns real signatures and layouts from the compiler, through the templates of text/probe.cuh.
#pragma once

#include "model/plan/build.h"
#include "ptx/source.h"

// The text to append to a build's device code. With `name_symbols`, the PTX also gives each
// kernel's symbol.
char *probe_text(const Build *build, bool name_symbols);
// The part of that which names the symbols, and so has templates instantiated. It survives -G.
char *probe_symbols(const Build *build);
// The symbol of the kernel with this index, or "". It lives as long as the PTX.
const char *probe_read_symbol(const PtxSource *ptx, size_t index);
// The PTX less the variables that give the symbols, which would slow the loading of its module.
char *probe_without_symbols(const PtxSource *ptx);
// The same for any two builds that differ only inside their kernels' bodies, and so give the same
// notes. Free with g_free.
char *probe_key(const Build *build);
// Reads one function's notes at *cursor as the "params" of a report, and moves past them.
json_t *probe_read_params(const char **cursor);
// Adds each parameter's name and written type, where the source shows them.
void probe_name_params(json_t *params, const char *source, const char *function_name);
// A report with the kernels' names and parameters, the types and the constants, from the PTX of a
// probed build.
json_t *probe_read_report(const Build *build, const PtxSource *ptx);
