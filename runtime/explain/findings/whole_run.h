// Findings about the way of values through a whole run.
#pragma once

#include "explain/findings/finding.h"

// Those flaws of the inspection that have the id of the kind being looked for.
void find_flaws(const Run *run, Findings *findings);
