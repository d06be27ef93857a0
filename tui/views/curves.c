// The Sweep view over size: measured points on log axes, with each fitted line dotted.
#include "explain/fit.h"
#include "screen/glyphs.h"
#include "views/view.h"

#include <math.h>
#include <string.h>

enum { LABEL_COLUMNS = 7, LEGEND_COLUMNS = 28, BRAILLE = 0x2800 };

static const struct {
    int watch;
    const char *title;
    gunichar
        marks[2]; // Measured, and in a sweep of estimates. Blank for a phase that is only fitted.
} series[] = {{WATCH_HOST, "host", {U'●', U'●'}},
              {WATCH_TOTAL, "GPU route", {U'■', U'□'}},
              {WATCH_KERNEL, "kernel", {U'▲', U'△'}},
              {WATCH_COPY_IN, "copy in", {' ', ' '}},
              {WATCH_COPY_OUT, "copy out", {' ', ' '}}};

typedef struct {
    Pane pane;
    double least, most; // Sizes.
    Scale times;
} CurvePlot;

// Both are in cells, from the middle of the first to the middle of the last.
static double plot_x(const CurvePlot *plot, double size) {
    return 0.5 + (plot->pane.width - 1) * log(size / plot->least) / log(plot->most / plot->least);
}

static double plot_y(const CurvePlot *plot, double ms) {
    return 0.5 + (plot->pane.height - 1) * (1 - scale_place(plot->times, ms));
}

static void draw_fit(const CurvePlot *plot, Fit fit, Style ink) {
    static const gunichar dots[4] = {0x01, 0x02, 0x04, 0x40};
    for (int x = 0; x < plot->pane.width && !isnan(fit.each_ms); x++) {
        double size =
            plot->least * pow(plot->most / plot->least, x / MAX(plot->pane.width - 1.0, 1));
        double ms = fit.fixed_ms + fit.each_ms * size, y = plot_y(plot, ms);
        if (ms >= plot->times.low_ms && y >= 0)
            pane_put(plot->pane, x, (int)y, ink, BRAILLE + dots[(int)(y * 4) % 4]);
    }
}

static void draw_marker(const CurvePlot *plot, double size, Style style, const char *label, int y) {
    if (!(size >= plot->least && size <= plot->most)) return;
    int x = (int)plot_x(plot, size);
    pane_fill(pane_part(plot->pane, x, 0, 1, plot->pane.height), style, U'┆');
    pane_text(plot->pane, x > glyphs_width(label) ? x - glyphs_width(label) : x + 1, y, style,
              label);
}

// The size at which the buffers fill the L2 cache.
static double cache_size(const Sweep *sweep) {
    for (guint i = sweep->runs->len; i-- > 0;) {
        const Run *run = sweep_run(sweep, i);
        if (!run) continue;
        double bytes = 0;
        for (int b = 0; b < run->plan->buffer_count; b++)
            bytes += (double)buffer_bytes(&run->plan->buffers[b]);
        if (bytes > 0) return sweep_size(sweep, i) * device_card(&run->device)->l2_bytes / bytes;
    }
    return NAN;
}

static void draw_axes(const Scene *scene, const CurvePlot *plot, Pane pane) {
    const Sweep *sweep = scene->sweep;
    pane_fill(pane_part(pane, LABEL_COLUMNS, 0, 1, plot->pane.height), INK_DIM, U'│');
    for (int i = 0, last = -1; !isnan(scale_tick(plot->times, i)); i++) {
        int y = (int)plot_y(plot, scale_tick(plot->times, i));
        if (y != last) pane_put(pane, LABEL_COLUMNS, y, INK_DIM, U'┤');
        if (y != last)
            pane_right(pane, LABEL_COLUMNS - 1, y, INK_DIM,
                       scale_label(scale_tick(plot->times, i)).text);
        last = y;
    }
    int free_from = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        Figure label = units_brief(sweep_size(sweep, i));
        int x = LABEL_COLUMNS + 1 + (int)plot_x(plot, sweep_size(sweep, i)) -
                glyphs_width(label.text) / 2;
        bool chosen =
            scene->run && !scene->still &&
            choice_number(settings_get(scene->run->settings, "size")) == sweep_size(sweep, i);
        if (x >= free_from)
            free_from = pane_text(pane, x, plot->pane.height,
                                  chosen ? INK_ACCENT | STYLE_BOLD : INK_DIM, label.text) +
                        1;
    }
}

static void draw_legend(const Sweep *sweep, Pane pane) {
    int y = 0;
    SizeRange range = sweep_deciding_sizes(sweep);
    pane_print(pane, 0, y++, INK_DIM,
               range.least < range.most ? "dotted: a + b·n, %s to %s" : "dotted: a + b·n, b at %s",
               units_brief(range.least).text, units_brief(range.most).text);
    for (size_t s = 0; s < G_N_ELEMENTS(series); s++) {
        Fit fit = sweep_fit(sweep, series[s].watch);
        if (isnan(fit.each_ms)) continue;
        Style ink = view_ink(series[s].watch);
        pane_put(pane, 0, y, ink, series[s].marks[sweep_is_estimated(sweep)]);
        bool two_rows = pane.height > 2 * (int)G_N_ELEMENTS(series);
        pane_text(pane, 2, y, ink,
                  two_rows                        ? series[s].title
                  : strrchr(series[s].title, ' ') ? strrchr(series[s].title, ' ') + 1
                                                  : series[s].title);
        y += two_rows;
        pane_text(pane, two_rows ? 4 : 9, y++, INK_PLAIN, sweep_fit_text(fit).text);
    }
}

void view_curves(const Scene *scene, Pane pane) {
    const Sweep *sweep = scene->sweep;
    g_autofree char *reason = NULL;
    double break_even = sweep_break_even(sweep, &reason);
    bool whole = true;
    for (guint i = 0; i < sweep->runs->len; i++)
        whole &= sweep->runs->pdata[i] && ((Run *)sweep->runs->pdata[i])->done;
    g_auto(Sheet) verdict = sheet_new(pane.width);
    sheet_say(&verdict, whole ? STYLE_BOLD : INK_DIM, "%s",
              whole ? reason : "Measuring each size…");
    pane_right(pane_take_top(&pane, 1), pane.width, 0, INK_DIM,
               sweep_is_estimated(sweep) ? "stopwatch by size, log axes; all but the host estimated"
                                         : "stopwatch by size, log axes");
    sheet_draw(&verdict, pane_take_foot(&pane, sheet_height(&verdict)));
    int legend = pane.width >= 70 ? LEGEND_COLUMNS + 1 : 0;
    if (legend) draw_legend(sweep, pane_part(pane, pane.width - legend, 0, legend, pane.height));
    CurvePlot plot = {.pane = pane_part(pane, LABEL_COLUMNS + 1, 0,
                                        pane.width - legend - LABEL_COLUMNS - 4, pane.height - 1)};
    plot.times = sweep_extent(sweep, &plot.least, &plot.most);
    draw_axes(scene, &plot, pane);
    draw_marker(&plot, cache_size(sweep), INK_DIM, "L2 ", plot.pane.height - 1);
    if (whole) draw_marker(&plot, break_even, INK_ACCENT, "break-even ", 0);
    for (size_t s = 0; s < G_N_ELEMENTS(series) && series[s].marks[0] != ' '; s++)
        draw_fit(&plot, sweep_fit(sweep, series[s].watch), view_ink(series[s].watch));
    for (size_t s = G_N_ELEMENTS(series); s-- > 0;) {
        for (guint i = 0; i < sweep->runs->len && series[s].marks[0] != ' '; i++) {
            double ms = sweep_ms(sweep, i, series[s].watch);
            if (!isnan(ms))
                pane_put(plot.pane, (int)plot_x(&plot, sweep_size(sweep, i)),
                         (int)plot_y(&plot, ms), view_ink(series[s].watch),
                         series[s].marks[sweep_is_estimated(sweep)]);
        }
    }
}
