// The plans of an exercise's tests. They are made once, from the script and its starter, and every
// submission sits the same ones.
#pragma once

#include "course/exercise/exercise.h"
#include "model/plan/plan.h"

typedef struct Paper Paper;

// The exercise must be there whenever a plan is asked for.
Paper *paper_new(const Exercise *exercise);
// These two take NULL.
void paper_free(Paper *paper);
bool paper_is_for(const Paper *paper, const Exercise *exercise);

// Borrowed. With NULL, either `error` is set, or *build is what must first be compiled and given to
// paper_add_report; the caller releases it. Both may be NULL once a test's plan has been had.
const Plan *paper_plan(Paper *paper, const Test *test, json_t **build, GError **error);
void paper_add_report(Paper *paper, const json_t *build, json_t *report);
// Whether a test is compiled as a student could compile it. A compiler's error may quote a macro
// that only a hidden test sets.
bool paper_is_public(const Paper *paper, const Test *test);
