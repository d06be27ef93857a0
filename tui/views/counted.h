// An inspection as plain text, for `warpwatch inspect`.
#pragma once

#include "model/run.h"

// Each kernel's source with its counts in the margin, then the verdict and the findings. The run
// must have an inspection. Free with g_free.
char *counted_page(const Run *run, bool ascii);
