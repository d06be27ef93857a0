// A step's claim, prediction and goal, tested against what was measured.
#pragma once

#include "explain/sweep.h"
#include "script/experiment.h"

// What a step's text and functions may look at. `before` and `sweep` are NULL where the step has
// none.
typedef struct {
    Experiment *experiment;
    const Step *step;
    const Run *run, *before;
    const Sweep *sweep;
} Evidence;

typedef enum {
    CLAIM_NONE, // The step makes none.
    CLAIM_HOLDS,
    CLAIM_FAILS,
    CLAIM_SKIPPED, // This source or this moment cannot decide it.
    CLAIM_BROKEN,  // The script's own function has a mistake.
} ClaimState;

// Whether the step's text or functions look at another step's result.
bool claim_needs_before(const Step *step);

// The rest take evidence whose runs are complete. *why is set for FAILS, SKIPPED and BROKEN, and
// each string is the caller's to g_free.

// What placeholders and a step's functions see.
json_t *claim_values(const Evidence *evidence);
// The step's text with its figures. *problem, if given, names a placeholder that leads nowhere.
char *claim_text(const Evidence *evidence, char **problem);
// The same while the run awaits its inspection, with an ellipsis for each count.
char *claim_text_so_far(const Evidence *evidence);
// The same for another text of the step's.
char *claim_fill(const Evidence *evidence, const char *text);
// A text of the step's with its times held back. `run` may be NULL, or have no data yet.
char *claim_fill_untimed(const Step *step, const Run *run, const char *text);
// Whether the run has the verdict that the step means to show. An unchecked result is never taken
// for a right one: it is SKIPPED, or NONE where the program has nothing to check.
ClaimState claim_result(const Step *step, const Run *run, char **why);
// The step's `expect`.
ClaimState claim_expectation(const Evidence *evidence, char **why);
// The same on other values than the evidence's own.
ClaimState claim_expectation_on(const Evidence *evidence, const json_t *values, char **why);
// A result that fails, or else the `expect`.
ClaimState claim_test(const Evidence *evidence, char **why);
// The right choice, from 1; 0 when the measurement cannot say.
int claim_answer(const Evidence *evidence, GError **error);
// Whether a run of the user's own meets the step's goal. The evidence's run is its `before`.
ClaimState claim_goal(const Evidence *evidence, const Run *attempt, char **why);
