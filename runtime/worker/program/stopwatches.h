// What each of a program's stopwatches read, and what lay between its start and its stop.
#pragma once

#include "worker/program/history.h"

// Adds them to the capture. The readings are those of `plain`, which nothing slowed. What the GPU
// did comes from `traced`, another run of the same program, which may be NULL. On the stand-in,
// only the host's own time is given.
void stopwatches_explain(Capture *capture, const History *plain, const History *traced,
                         const Sources *sources);
