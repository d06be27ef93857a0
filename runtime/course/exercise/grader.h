// Runs an exercise's tests on one submission at a time, in the simulator of a worker of its own.
#pragma once

#include "client/dispatcher.h"
#include "course/exercise/mark.h"
#include "course/exercise/submission.h"

// One submission's marks. It borrows the exercise's tests.
typedef struct {
    Mark *marks; // In the order of the tests, as far as they have run.
    int count;
    double score;
    // Why it could not be read or compiled at all, or NULL. Hidden tests have no part in this.
    char *problem;
    bool done;
    // Why it has no score: an ERROR_INPUT is a mistake of the exercise's, and ERROR_LOST the
    // machine's. Never the submission's.
    GError *error;
} Marks;

Marks *marks_ref(Marks *marks);
// Takes NULL.
void marks_unref(Marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Marks, marks_unref)
// NULL while none has failed.
const Mark *marks_first_failure(const Marks *marks);
// Gives back the memory of its runs, and keeps the rest.
void marks_drop_runs(Marks *marks);

typedef struct Grader Grader;

// The listener, which may be NULL, is called from the main loop whenever the marks have changed.
Grader *grader_new(DispatcherOptions options, DispatcherListener *listener, void *data);
void grader_free(Grader *grader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grader, grader_free)

// Abandons the submission in hand, and takes over this one. The marks may be done at once. The
// exercise must last until they are, or until the next start or stop.
Marks *grader_start(Grader *grader, const Exercise *exercise, Submission *submission);
void grader_stop(Grader *grader);
// Starts, and turns the main loop until the marks are done.
Marks *grader_run(Grader *grader, const Exercise *exercise, Submission *submission);
