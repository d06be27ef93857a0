// The table of reviews.
#pragma once

#include "course/study.h"

// An array of remarks about a step whose evidence is complete, each a sentence with no full stop.
GPtrArray *reviews_of(const Evidence *evidence, RunFinder *find, void *data);
