// How a batch of samples is taken. It is the same for a script's runner and for a program
// that replays its own calls.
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
