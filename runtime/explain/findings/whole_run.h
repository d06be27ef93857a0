// Findings about the way of values through a whole run.
#pragma once

#include "explain/findings/finding.h"

// Those flaws of the inspection that have the id of the kind being looked for.
void find_flaws(const Run *run, Findings *findings);
// Those that go nowhere in a whole run, and those that a block's reduction leaves out.
void find_unused_results(const Run *run, Findings *findings);
