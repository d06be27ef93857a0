// A step can pass its claim and still mislead: its text may say more than was tested, or quote a
// figure that the screen does not show. A review looks for the kinds of that which a program can
// see. `warpwatch check` prints its remarks as warnings.
#pragma once

#include "course/study.h"

typedef struct {
    const Evidence *evidence;
    RunFinder *find; // For other settings. Where it has no complete run, that doubt goes unraised.
    void *data;
    GPtrArray *remarks;
} Review;

void review_remark(Review *review, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Whether the step's text, before or after its question, matches a pattern in any letter case.
bool review_says(const Review *review, const char *pattern);
// The complete run for some settings, or NULL.
const Run *review_run(const Review *review, const Settings *settings);
