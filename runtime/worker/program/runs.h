// The runs that have been made of one program, and the measurements that they add up to.
#pragma once

#include "estimate/profile.h"
#include "model/plan/settings.h"
#include "model/product/check.h"
#include "model/product/times.h"
#include "worker/program/between.h"
#include "worker/program/builder.h"
#include "worker/program/history.h"

// Both are NULL for a run that has not been made.
typedef struct {
    Process *process;
    History *history;
} ProgramRun;

// All zeros is none. They borrow from the builder's sources and binary.
typedef struct {
    ProgramRun plain;  // As written. It alone gives the output and the readings.
    ProgramRun traced; // With CUPTI.
    ProgramRun kept;   // With CUPTI, and waiting to replay.
    json_t *report;    // The stand-in's, if the plain run was made on it.
    Device device;
    char *obstacle; // Why the calls cannot be replayed, as a clause; or NULL.
    Check check;    // These two hold all that the runs so far have shown.
    Capture capture;
    CallCosts costs;
    Plan *estimated_plan; // As written, with the calls that would take long on the card; or NULL.
} ProgramRuns;

void program_runs_clear(ProgramRuns *runs);
// Both take the process. `report` is NULL on a GPU.
void program_runs_add_plain(ProgramRuns *runs, const ProgramBuilder *builder, Process *process,
                            json_t *report, const Device *device);
// For a plain run that was made on the stand-in.
void program_runs_estimate(ProgramRuns *runs, const ProgramBuilder *builder,
                           const CardProfile *card);
void program_runs_add_traced(ProgramRuns *runs, const ProgramBuilder *builder, Process *process);
void program_runs_give_up_replay(ProgramRuns *runs, const char *why);

// Each is a "measurement" of docs/formats.md, which also holds the plan and its kernels' report.
json_t *program_runs_as_written(const ProgramRuns *runs, const ProgramBuilder *builder,
                                bool wanted_replay, GError **error);
json_t *program_runs_replayed(const ProgramRuns *runs, const ProgramBuilder *builder,
                              const Plan *plan, const Times *times);
// With no GPU nothing is replayed, and the plan under the toggles is there to be estimated.
json_t *program_runs_scheduled(const ProgramRuns *runs, const ProgramBuilder *builder,
                               const Settings *settings, GError **error);
