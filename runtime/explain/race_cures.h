// What to change to be rid of a race.
#pragma once

#include "explain/hazard_cures.h"

HazardCure cure_race, cure_benign_race, cure_warp_in_step;
