// Estimates a run's launches for one card, and keeps what it found in the inspection's stored form.
//
// Each estimate takes some milliseconds, and a program may make thousands of launches. So one that
// repeats an earlier launch takes its estimate, and so do most that only have its shape.
#pragma once

#include "estimate/profile.h"
#include "survey/doubt.h"
#include "survey/launch.h"
#include "survey/ledger.h"
#include "survey/policy.h"

typedef struct Estimator Estimator;

// `memory` and `ledger` must outlive it. For a NULL card it gives NULL, which the functions below
// all take.
Estimator *estimator_new(SimMemory *memory, Ledger *ledger, CardProfile *card,
                         const Policy *policy);
void estimator_free(Estimator *estimator);

// Call it before the launch has changed memory. `identity` is its launch_identity.
void estimator_add_launch(Estimator *estimator, const KernelLaunch *launch, const SimKernel *kernel,
                          uint64_t identity, const Doubts *doubts);
// Copies go through L2 too.
void estimator_add_copy(Estimator *estimator, const SurveyCopy *copy);
// Whether a fuller policy would give the same estimates.
bool estimator_is_whole(const Estimator *estimator);
// The inspection's "estimate", which model/inspection/estimates.c reads.
json_t *estimator_to_json(const Estimator *estimator);
