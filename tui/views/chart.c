#include "views/chart.h"

#include "screen/glyphs.h"

#include <math.h>

void chart_bar(Pane pane, double fraction, Style style) {
    int eighths = MAX((int)lround(MIN(fraction, 1) * pane.width * 8), 1);
    for (int x = 0; x * 8 < eighths; x++)
        pane_fill(pane_part(pane, x, 0, 1, pane.height), style, glyphs_block(eighths - x * 8));
    if (fraction > 1.001)
        pane_fill(pane_part(pane, pane.width - 1, 0, 1, pane.height), style, U'▶');
}

static int cells_to(Pane pane, Scale scale, double ms) {
    return MAX((int)lround(CLAMP(scale_place(scale, ms), 0, 2) * pane.width), 1);
}

void chart_time(Pane pane, Scale scale, Stats stats, Style style) {
    if (!stats.estimated) {
        chart_bar(pane, scale_place(scale, stats.median_ms), style);
        return;
    }
    int end = cells_to(pane, scale, stats.median_ms), y = (pane.height - 1) / 2;
    int low = MIN(cells_to(pane, scale, stats.low_ms), end - 1),
        high = cells_to(pane, scale, stats.high_ms);
    pane_fill(pane_part(pane, 0, 0, end, pane.height), style, U'╱');
    if (end > pane.width) {
        pane_fill(pane_part(pane, pane.width - 1, 0, 1, pane.height), style, U'▶');
    } else if (high > end && low > 0) {
        pane_fill(pane_part(pane, end, y, high - end, 1), style, U'─');
        pane_put(pane, low, y, style, U'├');
        pane_put(pane, high - 1, y, style, U'┤');
    }
}

void chart_ghost(Pane pane, double fraction) {
    int end = (int)lround(MIN(fraction, 1) * pane.width);
    for (int y = 0; y < pane.height; y++) {
        for (int x = 0; x < end; x++) {
            if (pane_cell(pane, x, y)->glyph == ' ') pane_put(pane, x, y, INK_DIM, U'░');
        }
        // A notch in the bar's last cell would mark no change that the eye could see.
        const Cell *notch = pane_cell(pane, end, y), *beyond = pane_cell(pane, end + 1, y);
        if (beyond && beyond->glyph != ' ')
            pane_put(pane, end, y, notch->style | STYLE_REVERSE, U'│');
    }
}

void chart_axis(Pane pane, Scale scale, int end) {
    int free_from = 0;
    for (int i = 0; !isnan(scale_tick(scale, i)); i++) {
        Figure label = scale_label(scale_tick(scale, i));
        int width = glyphs_width(label.text),
            x = (int)lround(scale_place(scale, scale_tick(scale, i)) * pane.width);
        // The tick itself always stands at its place, with the label on whichever side has room.
        x = MIN(x, pane.width - 1);
        int start = x + 1 + width <= pane.width ? x : x - width;
        if (start < free_from || start + width >= end) continue;
        pane_put(pane, x, 0, INK_DIM, start == x ? U'└' : U'┘');
        free_from = pane_text(pane, start == x ? x + 1 : start, 0, INK_DIM, label.text) + 1;
    }
}
