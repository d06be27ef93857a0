// The runs that have been made of one program, and the measurements that they add up to.
#pragma once

#include "model/product/check.h"
#include "model/product/times.h"
#include "worker/program/history.h"
#include "worker/program/workshop.h"

// Both are NULL for a run that has not been made.
typedef struct {
    Process *process;
    History *history;
} Take;

// All zeros is none. They borrow from the workshop's sources and binary.
typedef struct {
    Take plain;     // As written. It alone gives the output and the readings.
    Take traced;    // With CUPTI.
    Take kept;      // With CUPTI, and waiting to replay.
    json_t *report; // The stand-in's, if the plain run was made on it.
    Device device;
    char *obstacle; // Why the calls cannot be replayed, as a clause; or NULL.
    Check check;    // These two hold all that the runs so far have shown.
    Capture capture;
} Takes;

void takes_clear(Takes *takes);
// Both take the process. `report` is NULL on a GPU.
void takes_add_plain(Takes *takes, const Workshop *workshop, Process *process, json_t *report,
                     const Device *device);
void takes_add_traced(Takes *takes, const Workshop *workshop, Process *process);
void takes_give_up_replay(Takes *takes, const char *why);

// Each is a "measurement" of docs/formats.md, which also holds the plan and its kernels' report.
json_t *takes_as_written(const Takes *takes, const Workshop *workshop, bool wanted_replay,
                         GError **error);
json_t *takes_replayed(const Takes *takes, const Workshop *workshop, const Plan *plan,
                       const Times *times);
