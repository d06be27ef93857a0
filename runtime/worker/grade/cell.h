// Does one task in a process of its own, for work on a stranger's code. Whatever that code does to
// the compiler or the simulator ends with the process, and reaches no later submission.
//
// The process has limits on its processor time and memory. Where the kernel has Landlock, it can
// also open no file but the toolkit's headers and libraries.
#pragma once

#include "worker/measure/runner.h"

// Forks, so the caller must have no other thread. An end without a reply is an ERROR_INPUT that
// reads "`what` ran out of memory", or the like.
json_t *cell_run(Task *run, Runner *runner, const json_t *task, const char *what, int cpu_seconds,
                 GError **error);
