// The only caller of the simulator. It is told of a run's launches and copies one at a time,
// simulates as much of each as its policy allows, and enters what it sees in a ledger.
//
// A launch is run up to three times: built with -G for its hazards, optimised for its counts, and
// optimised for its results. Only the last of these changes memory, and where the counts cover
// every block, or are all that is wanted, one run serves for both. Before them, a few blocks are
// traced for its estimate.
#pragma once

#include "estimate/profile.h"
#include "survey/ending.h"
#include "survey/ledger.h"

typedef struct Survey Survey;

// It owns nothing, and holds until the survey's next launch.
typedef struct {
    Ending ending;
    const char *trouble;     // What ending_describe says, or NULL.
    const SimReport *report; // Of the run that changed memory; NULL if the launch was left out.
} LaunchResult;

// `memory` must outlive it, and so must `source`, which is as ledger_new has it. Launches are
// estimated for `card`, unless that is NULL.
Survey *survey_new(SimMemory *memory, const char *source, Policy policy, CardProfile *card);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

LaunchResult survey_launch(Survey *survey, const KernelLaunch *launch);

void survey_copy(Survey *survey, const SurveyCopy *copy);
// These two take the address at which an allocation starts. Call this before it is freed.
void survey_release(Survey *survey, uint64_t address);
// Hazards in it are shown, and leave the verdict alone.
void survey_excuse(Survey *survey, uint64_t address);
// Takes work that is no launch out of the limit on results. If it does not fit, results are lost,
// and the caller leaves it out.
bool survey_afford(Survey *survey, double instructions);

// Whether all work so far has been run in full.
bool survey_has_all_results(const Survey *survey);
// For what cannot be surveyed at all. Only the first trouble counts.
void survey_add_trouble(Survey *survey, const char *text);
// For a run that has come to its end with no work left out: enters the results that went nowhere.
void survey_finish(Survey *survey);
// The inspection's stored form. It may be called at any time.
json_t *survey_to_json(Survey *survey);
