// Whether one test passed, and what the student is told.
#pragma once

#include "course/exercise/exercise.h"
#include "model/run.h"

// Each has a fixed sentence, which is all that a hidden test says.
typedef enum {
    CAUSE_NONE,
    CAUSE_UNREADABLE,
    CAUSE_COMPILE,
    CAUSE_SIGNATURE,
    CAUSE_REFUSED,
    CAUSE_LIMIT,
    CAUSE_CRASH,
    CAUSE_FLOOD,
    CAUSE_UNSUPPORTED,
    CAUSE_OUT_OF_BOUNDS,
    CAUSE_DIVERGENT_BARRIER,
    CAUSE_RACE,
    CAUSE_UNINITIALISED,
    CAUSE_UNWRITTEN,
    CAUSE_MISMATCH,
    CAUSE_EXPECT,
    CAUSE_COUNT,
} Cause;

typedef struct {
    const Test *test;
    Cause cause;   // CAUSE_NONE for a pass.
    char *message; // In full, even for a hidden test; NULL for a pass.
    char *file;    // As the submission names it; NULL where no line is to blame.
    int line;
    char *output; // The start of what the kernel printed, or NULL.
    Run *run;     // NULL if the kernel never ran.
} Mark;

// Judges a run of the submission. `stop` is CAUSE_NONE unless the worker gave a reason, `why`, that
// the run does not hold.
Mark mark_of_run(const Exercise *exercise, const Test *test, Run *run, Cause stop, const char *why);
// For a kernel that never ran.
Mark mark_of_failure(const Test *test, Cause cause, const char *why);
void mark_clear(Mark *mark);

// "race" and the like; NULL for a pass. The reverse gives CAUSE_NONE for a word that it lacks.
const char *cause_name(Cause cause);
Cause cause_named(const char *name);
// What may be shown, and empty for a pass. For a hidden test nothing in it comes from the
// submission, which could spell out the test's inputs in a name, an index or even a line number.
const char *mark_message(const Mark *mark, bool reveal);
