// Most edits change only the inside of a kernel, and so leave the signatures that a plan is made
// from. The plan for such an edit is made from the last report while the compiler works.
#pragma once

#include "model/plan/plan.h"
#include "script/experiment.h"

typedef struct {
    json_t *build, *report; // Of the latest run that had a plan, or NULL.
} Guess;

void guess_learn(Guess *guess, json_t *build, json_t *report);
// NULL where the draft's build may have other signatures, or the plan cannot be made.
Plan *guess_plan(const Guess *guess, Experiment *experiment, const json_t *draft,
                 const Settings *settings);
void guess_clear(Guess *guess);
