// The steps of a job that run its plan in the simulator.
#pragma once

#include "worker/serve/job.h"

// Starts the simulator's compiles beside the build's own, where that is worth while.
void inspecting_compile_early(Worker *worker, const Request *request, const Build *build);

// The stored form of the plan's inspection, which the worker keeps until the request ends. It is
// NULL with the job's error or its fault set.
json_t *inspecting_run(Job *job, PolicyId policy);
// Whether the plan has been inspected in a run that needed no sample for its results.
bool inspecting_is_complete(const Job *job);
// Runs every block, for job_verify to check, and inspects the plan on the way if it has not been.
// The job's check gets any fault, or the reason why there is nothing to verify.
bool inspecting_run_for_check(Job *job);
// Sends a quick first inspection in a reply of its own, if the request wants one and it can be
// had. False only when a newer request has come.
bool inspecting_first_look(Job *job);
// Whether that would be quick, and of new code: the plan was edited, and its data is at hand.
bool inspecting_follows_edit(const Job *job);
