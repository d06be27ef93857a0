// Reviews of what the keys do from a step.
#pragma once

#include "course/review/review.h"

// Text that says to press a toggle's key, which changes nothing worth seeing.
void review_idle_keys(Review *review);
// A key that leads from a recorded step to settings that are not recorded.
void review_dead_ends(Review *review);
