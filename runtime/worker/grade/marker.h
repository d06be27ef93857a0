// Runs a submission on one test's plan. Every block runs, on one thread, and every limit is in
// instructions, so the answer is the same on any machine.
#pragma once

#include "worker/measure/simulator.h"

// The simulator has loaded the submission's optimised PTX, and `debug_path` names its -G build. The
// reply has the "measurement" and the "inspection". If the program did not run to its end, "stop"
// is a cause of course/exercise/mark.h, and "why" a sentence.
json_t *marker_run(Simulator *simulator, const char *debug_path, gint64 limit);
// A reply with only those last two.
json_t *marker_stop(const char *cause, const char *why);
