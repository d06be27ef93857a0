// What a program as written would take on a card, from its run on the stand-in.
//
// Its log is given the times that the walk of its calls comes to, and is then read by the same code
// as a GPU's log. Only the host's own code between the calls is measured.
#pragma once

#include "estimate/profile.h"
#include "model/inspection/inspection.h"
#include "model/plan/plan.h"
#include "worker/program/history.h"

// A Capture's `estimate`, and in *plan the plan as written that its bars belong to. NULL for a
// program that made no call, or whose calls have no one order. `inspection` may be NULL.
json_t *estimated_program(const History *history, const Sources *sources,
                          const Inspection *inspection, const CardProfile *card, Plan **plan);
