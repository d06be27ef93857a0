// Reviews of how much a step claims.
#pragma once

#include "course/review/review.h"

// An `expect` that is true whatever is measured.
void review_idle_claim(Review *review);
// "Never" or "always", of something that pinned copies overturn.
void review_never(Review *review);
// "The best possible", where another variant does better.
void review_best(Review *review);
