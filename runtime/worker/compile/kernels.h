// Compiles a build's kernels to a cubin: with NVRTC, or with nvcc for a file that NVRTC cannot
// take.
#pragma once

#include "base/error.h"
#include "model/plan/build.h"
#include "worker/compile/compiler.h"

// {"report": ..., "cubin": base64} for compute capability `arch`; 0 picks one, for when there is no
// GPU. `probed` is an object in which it remembers the last signatures from one call to the next.
json_t *kernels_compile(const Build *build, int arch, json_t *probed, HeadStart **head_start,
                        GError **error);
// {"ptx": base64} of the text that the simulator runs, with its final zero byte: built with -G for
// `debug`, and otherwise optimised, with line numbers and with its cubin after it.
json_t *kernels_ptx(const Build *build, int arch, bool debug, GError **error);
// For a stranger's source: its "ptx" in base64, and unless `debug` its "report" too. It goes
// through confine.h to NVRTC alone, for one fixed card, and nothing of it is kept on disk.
json_t *kernels_confined(const Build *build, bool debug, GError **error);
// For each kernel's name, its "ptx" and "sass" as lines of text; one that starts with "//" is a
// line of source.
json_t *kernels_assembly(const Build *build, int arch, GError **error);
// Gives the next compile a head start, should it be of this build with its source edited.
void kernels_get_ready(const Build *build, int arch, HeadStart **head_start);
// NVRTC's first compile takes five times as long as later ones, so this gets it over with.
void kernels_warm_up(void);
// The oldest and newest compute capability that this NVRTC compiles for.
void kernels_arch_range(int *oldest, int *newest);
