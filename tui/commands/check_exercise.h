// What `warpwatch check` does for a script that has an exercise.
#pragma once

#include "commands/tally.h"
#include "course/exercise/grader.h"

// Adds outcomes that say whether its solution passes every test, whether its starter fails one, and
// whether it can be handed out. Both files are graded as a student's would be.
void check_exercise(Grader *grader, Experiment *experiment, CheckTally *tally);
