// What `warpwatch check` has found so far, and how it is printed.
#pragma once

#include "options.h"

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_SKIPPED, // It could not be decided here.
    OUTCOME_WARNING, // A remark of a review.
    OUTCOME_FAILED,  // A result, claim or goal is not as the script says.
    OUTCOME_ERROR,   // The script has a mistake, or could not be run.
    OUTCOME_COUNT,
} OutcomeKind;

typedef struct {
    OutcomeKind kind;
    const char *about; // "script", "result", "claim", "goal" and the like.
    const char *path;
    int line, step;      // 0 where the message names its own place, or there is no step.
    const char *message; // NULL for a pass.
} CheckOutcome;

typedef struct {
    bool strict, quiet;
    int counts[OUTCOME_COUNT];
    int counts_before[OUTCOME_COUNT]; // As they stood when the present experiment began.
    json_t *experiments, *outcomes;
} CheckTally;

// With --strict, skips and warnings count as failures. With --json nothing is printed until the
// end.
CheckTally tally_start(const Options *options);
void tally_add(CheckTally *tally, CheckOutcome outcome);
// Ends the outcomes of one experiment. `source` says where its figures came from.
void tally_close_experiment(CheckTally *tally, const char *path, const char *source);
// Prints the sums, frees the rest and returns the exit status.
int tally_finish(CheckTally *tally);
