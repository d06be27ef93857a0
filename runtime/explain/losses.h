// What curing each of a run's loops of calls would save.
#pragma once

#include "model/calls/call_loop.h"
#include "model/run.h"

typedef struct {
    const CallLoop *loop;
    double saves_ms;
    bool is_measured;   // Otherwise it rests on the card's profile and the kernels' estimates.
    double rounds_ms;   // What its rounds take in all. NaN where some of their work has no time.
    double together_ms; // `saves_ms`, and that of the other lines of its kind in the same rounds.
} Loss;

// An array of Loss, which borrows from an array of CallLoop. The run must have its card.
GArray *losses_of(const Run *run, const GArray *loops);
