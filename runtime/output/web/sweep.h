// A sweep as a chart, a sentence and a table.
#pragma once

#include "explain/sweep.h"

// Appends nothing for a sweep with fewer than two runs.
void web_sweep(GString *page, const Sweep *sweep);
