// What threads did in a race, or at a barrier. Every string is the caller's to g_free.
#pragma once

#include "explain/hazard_names.h"

// Clauses, with no capital and no full stop.
char *tell_race(const HazardNames *names);
char *tell_benign_race(const HazardNames *names);
char *tell_warp_in_step(const HazardNames *names);
char *tell_divergent_barrier(const HazardNames *names);
// One short sentence about any of them.
char *summarise_race(const HazardNames *names);
