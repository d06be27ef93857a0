#include "output/web/svg.h"

#include "base/text.h"
#include "explain/comparison.h"
#include "explain/fit.h"
#include "explain/roofline.h"
#include "explain/scale.h"
#include "explain/timeline.h"
#include "explain/verdict.h"
#include "output/web/markup.h"

#include <math.h>

enum { WIDTH = 760, LEFT = 120, ROW = 24, BAR = 16, TRACK = 430, PLOT_HEIGHT = 220 };

// The Okabe-Ito colours, for the same phases as on the screen.
const char *svg_colour(int watch) {
    static const char *const colours[] = {
        [WATCH_HOST] = "#e69f00",     [WATCH_COPY_IN] = "#0072b2", [WATCH_KERNEL] = "#009e73",
        [WATCH_COPY_OUT] = "#cc79a7", [WATCH_TOTAL] = "#777777",   [WATCH_STARTUP] = "#999999"};
    if (watch == WATCH_NONE) return "#cccccc";
    if (watch >= WATCH_ALLOCATION) return colours[WATCH_HOST]; // It is the host that is busy.
    return colours[watch > WATCH_STARTUP ? WATCH_KERNEL : watch];
}

// `label` is for a screen reader.
static void open_chart(GString *page, int height, const char *label) {
    markup_append(page,
                  "<div class=\"chart wide\" role=\"group\" aria-label=\"Chart\" tabindex=\"0\">"
                  "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
                  WIDTH, height, label);
}

static void close_chart(GString *page) {
    g_string_append(page, "</svg></div>\n");
}

static void add_text(GString *page, double x, double y, const char *classes, const char *text) {
    g_autofree char *printable = text_printable(text, false);
    markup_append(page, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">%s</text>\n", x, y, classes,
                  printable);
}

// An estimate is hollow, with a broken outline.
static void add_box(GString *page, double x, int y, double width, int height, int watch,
                    const char *title, bool is_estimate) {
    if (is_estimate) {
        markup_append(page,
                      "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" class=\"estimated\" "
                      "fill=\"%s\" stroke=\"%s\"><title>%s, an estimate</title></rect>\n",
                      x, y, MAX(width, 1.5), height, svg_colour(watch), svg_colour(watch), title);
        return;
    }
    markup_append(page,
                  "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" "
                  "fill=\"%s\"><title>%s</title></rect>\n",
                  x, y, MAX(width, 1.5), height, svg_colour(watch), title);
}

static void add_rule(GString *page, double x1, double y1, double x2, double y2) {
    markup_append(page, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" class=\"rule\"/>\n",
                  x1, y1, x2, y2);
}

static void add_axis(GString *page, Scale scale, int width, int top, int foot) {
    for (int i = 0; !isnan(scale_tick(scale, i)); i++) {
        double x = LEFT + width * scale_place(scale, scale_tick(scale, i));
        add_rule(page, x, top, x, foot);
        add_text(page, x, foot + 15, "quiet middle", scale_label(scale_tick(scale, i)).text);
    }
}

void svg_timeline(GString *page, const Run *run) {
    enum { SPAN_WIDTH = WIDTH - LEFT - 30 };
    g_autoptr(GArray) spans = timeline_spans(run);
    int rows[LANE_GPU + LIMIT_STREAMS + 1] = {0}, count = 0;
    double last_ms = 0;
    for (guint i = 0; i < spans->len; i++) {
        rows[g_array_index(spans, Span, i).lane] = 1;
        last_ms = fmax(last_ms, g_array_index(spans, Span, i).end_ms);
    }
    for (size_t lane = 0; lane < G_N_ELEMENTS(rows); lane++) rows[lane] = rows[lane] ? count++ : -1;
    if (!count) return;
    Scale scale = scale_linear(last_ms);
    open_chart(page, ROW * (count + 1),
               run_is_estimated(run) ? "An estimated timeline"
                                     : "The timeline of one traced sample");
    add_axis(page, scale, SPAN_WIDTH, 0, ROW * count);
    for (int lane = 0; lane < (int)G_N_ELEMENTS(rows); lane++) {
        g_autofree char *title = rows[lane] < 0 ? NULL : timeline_lane_title(run, lane);
        if (title) add_text(page, LEFT - 10, ROW * rows[lane] + BAR - 3, "end", title);
    }
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        double x = SPAN_WIDTH * scale_place(scale, span->start_ms),
               end = SPAN_WIDTH * scale_place(scale, span->end_ms);
        bool thin = span->lane == LANE_WATCHES;
        int y = ROW * rows[span->lane];
        if (thin) y += span->watch == WATCH_TOTAL ? 3 : 10;
        add_box(page, LEFT + x, y, end - x, thin ? 4 : BAR, span->watch, span->title,
                run_is_estimated(run));
    }
    close_chart(page);
}

static void add_variants(GString *page, const Sweep *sweep) {
    int watch = sweep_compared_watch(sweep), count = (int)sweep->runs->len;
    const Run *baseline = sweep_baseline(sweep, watch);
    double most_ms = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (sweep_run(sweep, i))
            most_ms = fmax(most_ms, run_shown_ms(sweep_run(sweep, i), COLUMN_STOPWATCH, watch));
    }
    Scale scale = scale_linear(most_ms);
    open_chart(page, ROW * (count + 2), "A sweep");
    markup_append(page, "<text x=\"%d\" y=\"14\" class=\"quiet\">%s stopwatch by %s</text>\n", LEFT,
                  watch_key(watch), sweep->knob->name);
    add_axis(page, scale, TRACK, ROW - 4, ROW * (count + 1));
    for (int i = 0; i < count; i++) {
        const Run *run = sweep_run(sweep, (guint)i);
        double ms = run ? run_shown_ms(run, COLUMN_STOPWATCH, watch) : NAN;
        int y = ROW * (i + 1);
        g_autofree char *ratio = run ? comparison_of_runs(run, baseline, watch) : g_strdup("");
        Figure title = choice_show(sweep_value(sweep, (guint)i));
        add_text(page, LEFT - 10, y + BAR - 3, "end", title.text);
        if (isnan(ms)) {
            add_text(page, LEFT + 8, y + BAR - 3, "quiet",
                     run_is_estimated(run) ? "no estimate" : "not measured");
        } else {
            add_box(page, LEFT, y, TRACK * scale_place(scale, ms), BAR, watch, title.text,
                    run_is_estimated(run));
        }
        add_text(page, WIDTH - 130, y + BAR - 3, "end", run_time_text(run, ms).text);
        add_text(page, WIDTH - 120, y + BAR - 3, "quiet", ratio);
    }
}

typedef struct {
    double least, most;
    Scale times;
} Plot;

static double plot_x(Plot plot, double size) {
    return LEFT + TRACK * log(size / plot.least) / log(plot.most / plot.least);
}

static double plot_y(Plot plot, double ms) {
    return 10 + PLOT_HEIGHT * (1 - MIN(scale_place(plot.times, ms), 1));
}

static void add_series(GString *page, const Sweep *sweep, Plot plot, int watch, const char *mark,
                       const char *title, int row) {
    Fit fit = sweep_fit(sweep, watch);
    markup_append(page, "<g fill=\"%s\"><polyline class=\"fit\" stroke=\"%s\" points=\"",
                  svg_colour(watch), svg_colour(watch));
    for (int i = 0; i <= 40 && !isnan(fit.each_ms); i++) {
        double size = plot.least * pow(plot.most / plot.least, i / 40.0);
        markup_append(page, "%.1f,%.1f ", plot_x(plot, size),
                      plot_y(plot, fit.fixed_ms + fit.each_ms * size));
    }
    g_string_append(page, "\"/>\n");
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (!isnan(sweep_ms(sweep, i, watch)))
            add_text(page, plot_x(plot, sweep_size(sweep, i)),
                     plot_y(plot, sweep_ms(sweep, i, watch)) + 4, "middle", mark);
    }
    add_text(page, LEFT + TRACK + 20, 24 + 44 * row, "", mark);
    g_string_append(page, "</g>\n");
    add_text(page, LEFT + TRACK + 38, 24 + 44 * row, "", title);
    if (!isnan(fit.each_ms))
        add_text(page, LEFT + TRACK + 38, 42 + 44 * row, "quiet", sweep_fit_text(fit).text);
}

static void add_curves(GString *page, const Sweep *sweep) {
    Plot plot;
    plot.times = sweep_extent(sweep, &plot.least, &plot.most);
    open_chart(page, PLOT_HEIGHT + 36, "Time against size, on log axes");
    for (int i = 0; !isnan(scale_tick(plot.times, i)); i++) {
        double y = plot_y(plot, scale_tick(plot.times, i));
        add_rule(page, LEFT, y, LEFT + TRACK, y);
        add_text(page, LEFT - 14, y + 4, "quiet end", scale_label(scale_tick(plot.times, i)).text);
    }
    for (guint i = 0; i < sweep->runs->len; i += sweep->runs->len / 12 + 1) {
        add_text(page, plot_x(plot, sweep_size(sweep, i)), PLOT_HEIGHT + 30, "quiet middle",
                 units_brief(sweep_size(sweep, i)).text);
    }
    add_series(page, sweep, plot, WATCH_HOST, "●", "host", 0);
    if (sweep_is_estimated(sweep)) {
        add_series(page, sweep, plot, WATCH_TOTAL, "□", "GPU route, estimated", 1);
        add_series(page, sweep, plot, WATCH_KERNEL, "△", "kernel, estimated", 2);
    } else {
        add_series(page, sweep, plot, WATCH_TOTAL, "■", "GPU route", 1);
        add_series(page, sweep, plot, WATCH_KERNEL, "▲", "kernel", 2);
    }
    add_text(page, LEFT + TRACK + 20, 24 + 44 * 3, "quiet", "dotted: fitted a + b·n");
}

void svg_sweep(GString *page, const Sweep *sweep) {
    (sweep_is_over_size(sweep) ? add_curves : add_variants)(page, sweep);
    close_chart(page);
}

static double roof_x(const Roofline *roofline, double flops_per_byte) {
    return LEFT + TRACK * roofline_x(roofline, flops_per_byte);
}

static double roof_y(const Roofline *roofline, double gflop_per_s) {
    return 10 + PLOT_HEIGHT * (1 - CLAMP(roofline_y(roofline, gflop_per_s), 0, 1));
}

static void add_roof(GString *page, const Roofline *roofline) {
    double start = fmax(roofline->least_per_byte, roofline->least_gflops / roofline->gb_per_s);
    const double corners[] = {start, roofline->gflop_per_s / roofline->gb_per_s,
                              roofline->most_per_byte};
    g_string_append(page,
                    "<polyline fill=\"none\" stroke=\"#0072b2\" stroke-width=\"2\" points=\"");
    for (size_t i = 0; i < G_N_ELEMENTS(corners); i++)
        g_string_append_printf(page, "%.1f,%.1f ", roof_x(roofline, corners[i]),
                               roof_y(roofline, roofline_roof(roofline, corners[i])));
    g_string_append(page, "\"/>\n");
}

void svg_roofline(GString *page, const Run *run) {
    Roofline roofline;
    if (!roofline_of(run, &roofline)) return;
    g_autofree char *caption = roofline_caption(&roofline);
    open_chart(page, PLOT_HEIGHT + 60, "A roofline");
    for (int power = 0; roofline.least_gflops * pow(10, power) <= roofline.most_gflops * 1.01;
         power++) {
        double rate = roofline.least_gflops * pow(10, power), y = roof_y(&roofline, rate);
        g_autofree char *label = g_strdup_printf("%s GFLOP/s", units_brief(rate).text);
        add_rule(page, LEFT, y, LEFT + TRACK, y);
        add_text(page, LEFT - 8, y + 4, "quiet end", label);
    }
    add_roof(page, &roofline);
    for (int i = 0; i < roofline.point_count; i++) {
        const RoofPoint *point = &roofline.points[i];
        double x = roof_x(&roofline, point->flops_per_byte),
               y = roof_y(&roofline, point->gflop_per_s);
        g_autofree char *label =
            g_strdup_printf("%s: %.0f%% of its roof", point->title, 100 * point->share);
        add_box(page, x - 4, (int)y - 4, 8, 8, WATCH_KERNEL, point->title, roofline.is_estimated);
        add_text(page, x + 8, y + 12, "", label);
        add_text(page, x, PLOT_HEIGHT + 28, "quiet middle",
                 units_number(point->flops_per_byte).text);
    }
    add_text(page, LEFT, PLOT_HEIGHT + 50, "quiet", caption);
    close_chart(page);
}
