// Completes the flaws that the stand-in found over a whole run with what only the worker knows.
#pragma once

#include "worker/program/standin_run.h"

// Gives each call in the report's flaws its line. Where the host was given unwritten elements for
// no plain cause, it also runs the program once more, to see whether it reads them.
void flaws_complete(json_t *report, const Process *process, Binary *binary, const Sources *sources,
                    ProcessOptions options, StandinOptions standin);
