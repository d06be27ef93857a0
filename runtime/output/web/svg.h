// A run's charts as inline SVG.
#pragma once

#include "explain/sweep.h"

// A phase's colour, as CSS writes it.
const char *svg_colour(int watch);

// Appends nothing for a run with no trace.
void svg_timeline(GString *page, const Run *run);
// Appends nothing for a run with no roofline.
void svg_roofline(GString *page, const Run *run);
void svg_sweep(GString *page, const Sweep *sweep);
