// Views as plain text, for commands that print. Free each with g_free.
#pragma once

#include "explain/sweep.h"

// `text` is a step's prose, or NULL.
char *page_of_run(const Run *run, const char *text, bool ascii);
// `run` is any complete run of the sweep.
char *page_of_sweep(const Sweep *sweep, const Run *run, bool ascii);
