// A run's charts as inline SVG. They draw on the classes of text/report.css.
#pragma once

#include "explain/sweep.h"

void svg_bars(GString *page, const Run *run);
// Appends nothing for a run with no trace.
void svg_timeline(GString *page, const Run *run);
// Appends nothing for a run with no roofline.
void svg_roofline(GString *page, const Run *run);
void svg_sweep(GString *page, const Sweep *sweep);
