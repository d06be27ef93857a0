// The parts that charts share.
#pragma once

#include "explain/scale.h"
#include "model/product/stats.h"
#include "screen/canvas.h"

// Fills a fraction of the pane's width, in eighths of a cell. Any measured time shows, and one too
// long ends in an arrow.
void chart_bar(Pane pane, double fraction, Style style);
// A time on a scale: that bar for a measurement, and for an estimate a hatched one with its range.
void chart_time(Pane pane, Scale scale, Stats stats, Style style);
// Marks where an earlier bar ended: as a shadow beyond the present bar, or as a notch inside it.
void chart_ghost(Pane pane, double fraction);
// Tick labels along the pane's first row, as far as column `end`.
void chart_axis(Pane pane, Scale scale, int end);
