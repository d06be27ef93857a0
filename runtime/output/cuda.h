// A plan as a stand-alone CUDA program: the text of the Code view and of `warpwatch export`.
#pragma once

#include "model/run.h"

// The comments that open two of its parts, for a view to scroll to.
#define EXPORT_KERNEL_MARK "// The kernel."
#define EXPORT_TIMED_MARK "// The timed program."

// The run needs its plan, and no measurement. Free with g_free.
char *export_cuda(const Run *run);
// The kernel source alone, as people would read it. Free with g_free.
char *export_kernel(const Run *run);
