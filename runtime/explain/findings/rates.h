// Findings about a kernel that is faster than its card's memory or arithmetic should allow.
#pragma once

#include "explain/findings/finding.h"

void find_fits_in_cache(const Run *run, Findings *findings);
void find_above_rating(const Run *run, Findings *findings);
