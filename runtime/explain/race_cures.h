// What to change to be rid of a race, or of a barrier that not all threads reach.
#pragma once

#include "explain/hazard_cures.h"

HazardCure cure_race, cure_benign_race, cure_warp_in_step, cure_divergent_barrier;
