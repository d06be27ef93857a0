#include "views/history.h"

#include "screen/glyphs.h"

#include <math.h>
#include <string.h>

void history_add(TimeHistory *history, const Run *run) {
    bool full = history->count == HISTORY_LENGTH;
    history->count += !full;
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        double *ms = history->ms[watch];
        if (full) memmove(ms, ms + 1, (HISTORY_LENGTH - 1) * sizeof *ms);
        ms[history->count - 1] = run_ms(run, COLUMN_STOPWATCH, watch);
    }
}

// The scale spans at least a fifth of the time, so that a steady bar looks steady.
void history_draw(const TimeHistory *history, int watch, Pane row, Style style) {
    int shown = MIN(history->count, row.width);
    const double *ms = &history->ms[watch][history->count - shown];
    double low = INFINITY, high = 0;
    for (int i = 0; i < shown; i++) {
        low = fmin(low, ms[i]);
        high = fmax(high, ms[i]);
    }
    double middle = (low + high) / 2, span = fmax(high - low, middle / 5);
    for (int i = 0; i < shown && span > 0; i++) {
        if (isnan(ms[i])) continue;
        int eighths = (int)lround(4 + 6 * (ms[i] - middle) / span);
        pane_put(row, row.width - shown + i, 0, style, glyphs_column(eighths));
    }
}
