// Findings about the hazards that the simulator met.
#pragma once

#include "explain/findings/finding.h"

// The hazards whose id is that of the kind in hand.
void find_hazards(const Run *run, Findings *findings);
void find_mild_hazards(const Run *run, Findings *findings);
// Where the simulator could not go on, or did not look.
void find_uninspected(const Run *run, Findings *findings);
