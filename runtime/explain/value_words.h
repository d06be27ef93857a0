// What the threads did, for the hazards that concern an index or a value. Each gives a sentence
// or two that lack their capital and their last full stop, and are the caller's to g_free.
#pragma once

#include "explain/hazard_names.h"

char *tell_out_of_bounds(const HazardNames *names);
char *tell_uninitialised(const HazardNames *names);
char *tell_unused_result(const HazardNames *names);
char *tell_rounding(const HazardNames *names);
// One whole short sentence, for the first two kinds.
char *summarise_value(const HazardNames *names);
