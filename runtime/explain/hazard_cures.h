// What to change to be rid of a hazard, in a sentence or two. The caller frees it with g_free.
#pragma once

#include "model/inspection/inspection.h"

typedef char *HazardCure(const InspectedKernel *kernel, const Hazard *hazard);

HazardCure cure_out_of_bounds, cure_divergent_barrier, cure_race, cure_uninitialised,
    cure_warp_in_step;
