// The parts of a measurement that run the script's host code: the right answers and the host bar.
#pragma once

#include "worker/serve/job.h"

// The right answers, for job_expected_path, and a first sample of the host bar. Does nothing the
// second time. Code that is too slow is no fault: it leaves a note in place of its results.
bool measure_host_start(Job *job);
// The rest of the host bar's samples.
bool measure_host_finish(Job *job);

// Adds a batch of samples from a runner that has loaded `module`.
bool measure_host_batch(Job *job, ChildId id, const Blob *module, double limit_s,
                        HostSamples *kept);
bool measure_host_is_settled(const Job *job, const HostSamples *kept);
// Makes them the measurement's host bar.
void measure_host_show(Job *job, const HostSamples *kept);
