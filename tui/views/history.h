// The last few times of each bar, while the same settings are measured over and over.
#pragma once

#include "model/run.h"
#include "screen/canvas.h"

enum { HISTORY_LENGTH = 16 };

// All zeros is an empty one.
typedef struct {
    int count;
    double ms[WATCH_COUNT][HISTORY_LENGTH]; // The oldest first; NaN where a bar had no time.
} TimeHistory;

void history_add(TimeHistory *history, const Run *run);
// One bar's, as a row of columns with the newest at the right.
void history_draw(const TimeHistory *history, int watch, Pane row, Style style);
