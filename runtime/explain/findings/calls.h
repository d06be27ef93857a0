// Findings about time that is lost between kernels.
#pragma once

#include "explain/findings/finding.h"

// Adds those of the kind whose id is being looked for.
void find_lost_calls(const Run *run, Findings *findings);
