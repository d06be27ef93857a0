// How samples are taken, and when there are enough. It is the same for a script's runner and for a
// program that replays its own calls.
#pragma once

#include "base/error.h"
#include "worker/measure/measurement.h"
#include "worker/measure/messages.h"

// Whatever can run a plan. Each function makes one run.
typedef struct {
    // It adds a sample of the stopwatches to `part`, unless that is NULL.
    bool (*run)(void *self, Measurement *part, GError **error);
    // It adds a sample of the busy column, and replaces the timeline.
    bool (*trace)(void *self, Times *times, GError **error);
    void *self;
} Executor;

// Adds a batch of samples to `part`. It is for a child of the worker.
bool sampler_take_batch(Executor executor, Batch batch, Measurement *part, GError **error);
// Whether the stopwatches from `first_watch` on have settled, after sampling for `elapsed_ms`.
bool sampler_has_settled(const Times *times, int first_watch, double elapsed_ms);
// Drops their first samples if those turn out to have been warm-up, and returns whether it did.
bool sampler_shed_warm_up(Times *times, int first_watch, double elapsed_ms);
