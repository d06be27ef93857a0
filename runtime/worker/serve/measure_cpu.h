// The parts of a measurement that run the kernels' source on the CPU.
#pragma once

#include "worker/serve/job.h"

// The check, for when there is no GPU.
bool measure_on_cpu(Job *job);
// The host bar of a script that has no host code.
bool measure_kernel_as_host(Job *job);
