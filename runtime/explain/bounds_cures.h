// What to change to keep an index inside its array. A guard is advised only where the index is
// right and the thread is one too many, since anywhere else it would hide the mistake.
#pragma once

#include "explain/hazard_cures.h"

HazardCure cure_out_of_bounds;
