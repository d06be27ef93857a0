// Reviews of a step's text against the figures that stand beside it on the screen.
#pragma once

#include "course/review/review.h"

// Text that quotes the busy column where the bars show the stopwatch, and the two disagree.
void review_columns(Review *review);
// Text that speaks of the longest phase and quotes another.
void review_longest(Review *review);
// A sweep that dips against its trend, with no word of it.
void review_dips(Review *review);
// Two bars of one and the same time.
void review_twin_bars(Review *review);
