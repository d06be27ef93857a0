// A time axis, for the screen and for reports.
#pragma once

#include "base/units.h"

#include <stdbool.h>

typedef struct {
    double low_ms, high_ms;
    double tick_ms; // 0 on a log scale, whose ticks are the powers of ten.
    bool empty;     // There is no time to place on it, so it has no ticks.
} Scale;

// From zero to a round figure that holds `most_ms`.
Scale scale_linear(double most_ms);
// Between the powers of ten that hold both.
Scale scale_log(double least_ms, double most_ms);
// Where a time lies, as a fraction of the axis; above 1 beyond its end.
double scale_place(Scale scale, double ms);
// The time at a tick, from 0; NaN after the last.
double scale_tick(Scale scale, int index);
// A round time with no needless digits.
Figure scale_label(double ms);
