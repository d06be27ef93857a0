// Walks a plan's program on a card, and reads its bars as a measurement would.
#pragma once

#include "estimate/profile.h"
#include "model/inspection/inspection.h"
#include "model/route/walk.h"
#include "model/route_estimate.h"

// Gives each of `sides` one sample of each bar but the host's, and a timeline. `ops` gets an entry
// for each op. `inspection` may be NULL, and then no kernel's time is known.
void plan_route_walk(const Plan *plan, const Report *report, const Inspection *inspection,
                     const CardProfile *card, Times sides[SIDE_COUNT], OpEstimate *ops);
