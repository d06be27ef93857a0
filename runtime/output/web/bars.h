// A run's bars as a table. A row names its phase, its title and its length, so that a page's script
// can hide it, zoom it, or set another run beside it.
#pragma once

#include "model/run.h"

void web_bars(GString *page, const Run *run);
