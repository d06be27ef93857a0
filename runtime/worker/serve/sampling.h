// A job's turns at the GPU, and the samples that it takes in them. A script's runner and a
// program's answer the same "sample" task, so all of this serves both.
#pragma once

#include "worker/serve/job.h"

// Waits until the GPU is this job's. If another user had it meanwhile, a warm-up is owed.
bool sampling_take_turn(Job *job);

typedef struct {
    Job *job;
    ChildId runner;
    double limit_s;    // For one batch.
    int counted_watch; // A stopwatch that every sample adds to.
    int first_watch;   // This one and all that follow it must settle.
    double elapsed_ms; // How long the samples have taken so far.
} Sampling;

// For the GPU route of a warm runner.
Sampling sampling_begin(Job *job, ChildId runner);
int sampling_count(const Sampling *sampling);
bool sampling_is_settled(const Sampling *sampling);
// Each adds to the job's measurement, and publishes it after every batch. The first two begin with
// an untimed run if one is owed.
bool sampling_take_first(Sampling *sampling);
bool sampling_settle(Sampling *sampling);
bool sampling_trace(Sampling *sampling);

// Has a GPU runner open the card, unless it has.
bool sampling_open_runner(Job *job, ChildId runner);
// These add to the job's times the rate of a large pinned copy, and the GPU's other users.
bool sampling_add_bus_rate(Job *job, ChildId runner);
bool sampling_count_others(Job *job);
