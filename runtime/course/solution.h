// A step's own answer to its goal, which proves that the goal can be met.
#pragma once

#include "course/study.h"

// Tests that the goal is not met as the step stands, and is met by the step's `solution`. *why is
// set as by the functions of claim.h.
ClaimState solution_test(Bench *bench, const Evidence *evidence, char **why);
