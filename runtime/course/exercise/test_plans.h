// The plans of an exercise's tests. They are made once, from the script and its starter, and every
// submission runs the same ones.
#pragma once

#include "course/exercise/exercise.h"
#include "model/plan/plan.h"

typedef struct TestPlans TestPlans;

// The exercise must be there whenever a plan is asked for.
TestPlans *test_plans_new(const Exercise *exercise);
// These two take NULL.
void test_plans_free(TestPlans *plans);
bool test_plans_are_for(const TestPlans *plans, const Exercise *exercise);

// Borrowed. With NULL, either `error` is set, or *build is what must first be compiled and given to
// test_plans_add_report; the caller releases it. Both may be NULL once a test's plan has been had.
const Plan *test_plans_get(TestPlans *plans, const Test *test, json_t **build, GError **error);
void test_plans_add_report(TestPlans *plans, const json_t *build, json_t *report);
// Whether a test is compiled as a student could compile it. A compiler's error may quote a macro
// that only a hidden test sets.
bool test_plans_is_public(const TestPlans *plans, const Test *test);
