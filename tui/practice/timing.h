// The student's kernel and the solution, timed in turn on a GPU. This is the only place where a
// student's file is trusted, since it is their own and runs at their own request.
#pragma once

#include "client/dispatcher.h"
#include "course/exercise/exercise.h"

typedef struct {
    Dispatcher *dispatcher; // NULL when the user has ruled the GPU out.
    Run *own, *solution;
    bool wants_solution;
} Timing;

void timing_clear(Timing *timing);
// Times this file, and then the solution unless that has been timed already.
void timing_start(Timing *timing, const Exercise *exercise, const char *file);
// Call it whenever the dispatcher has news.
void timing_advance(Timing *timing, const Exercise *exercise);
// Drops the student's time, and with `all` the solution's too.
void timing_forget(Timing *timing, bool all);
// The kernel's time, if the run ended with the right result; otherwise NaN. Takes NULL.
double timing_ms(const Run *run);
