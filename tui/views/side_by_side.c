#include "views/side_by_side.h"

#include "explain/bars.h"
#include "explain/verdict.h"
#include "output/comparison.h"
#include "screen/sheet.h"

#include <math.h>

enum { PAGE_COLUMNS = 80, PAGE_ROWS = 200, TITLE_COLUMNS = 28, SIDE_COLUMNS = 26 };

static void draw_pair(Pane *pane, const char *title, const char *a, const char *b) {
    Pane row = pane_take_top(pane, 1);
    pane_text(pane_part(row, 0, 0, TITLE_COLUMNS, 1), 0, 0, INK_PLAIN, title);
    pane_right(row, TITLE_COLUMNS + SIDE_COLUMNS, 0, INK_PLAIN, a);
    pane_right(row, TITLE_COLUMNS + 2 * SIDE_COLUMNS, 0, INK_PLAIN, b);
}

static void draw_paragraph(Pane *pane, const char *mark, const char *text) {
    g_auto(Sheet) sheet = sheet_new(pane->width);
    sheet_add(&sheet, INK_PLAIN, mark, INK_PLAIN, text);
    sheet_draw(&sheet, pane_take_top(pane, sheet_height(&sheet)));
}

static void introduce(Pane *pane, const char *mark, const char *name, const Run *run) {
    g_autofree char *source = run_source_label(run), *reason = verdict_reason(run);
    g_autofree char *text =
        g_strdup_printf("%s (%s)\n%s: %s", name, source, result_name(verdict_of(run)), reason);
    draw_paragraph(pane, mark, text);
}

// An estimate is followed by its range, and a stopwatch that misses its work says so.
static char *time_of(const Run *run, int watch) {
    if (watch == WATCH_NONE || !bars_has(run, watch)) return g_strdup("none");
    Stats stats = change_stats(run, watch);
    const char *caveat = bars_one(run, watch).caveat;
    if (caveat && !run->capture.as_written)
        return g_strdup_printf("%s, %s", change_time(stats).text, caveat);
    if (!stats.estimated) return g_strdup(change_time(stats).text);
    double doubt = (stats.high_ms - stats.low_ms) / 2 / stats.median_ms;
    if (!isfinite(doubt)) return g_strdup(change_time(stats).text);
    return g_strdup_printf("%s ±%.0f%%", change_time(stats).text, 100 * doubt);
}

static void draw_times(Pane *pane, const Run *a, const Run *b) {
    g_autoptr(GArray) a_bars = bars_of(a), b_bars = bars_of(b);
    for (guint i = 0; i < b_bars->len; i++) {
        const Bar *bar = &g_array_index(b_bars, Bar, i);
        g_autofree char *first = time_of(a, change_same_bar(a, b, bar->watch));
        g_autofree char *second = time_of(b, bar->watch);
        bool stands_out = bar->watch == WATCH_HOST && run_is_estimated(b);
        g_autofree char *title = g_strconcat(bar->title, stands_out ? ", measured here" : "", NULL);
        draw_pair(pane, title, first, second);
    }
    for (guint i = 0; i < a_bars->len; i++) {
        const Bar *bar = &g_array_index(a_bars, Bar, i);
        int same = change_same_bar(b, a, bar->watch);
        g_autofree char *first = time_of(a, bar->watch);
        if (same == WATCH_NONE || !bars_has(b, same)) draw_pair(pane, bar->title, first, "none");
    }
}

static void draw_counts(Pane *pane, const Inspection *a, const Inspection *b) {
    static const struct {
        const char *title;
        size_t offset;
    } rows[] = {
        {"instructions", offsetof(Counts, instructions)},
        {"global load sectors", offsetof(Counts, global_load.cost)},
        {"global store sectors", offsetof(Counts, global_store.cost)},
        {"shared load wavefronts", offsetof(Counts, shared_load.cost)},
        {"shared store wavefronts", offsetof(Counts, shared_store.cost)},
        {"local load sectors", offsetof(Counts, local_load.cost)},
        {"local store sectors", offsetof(Counts, local_store.cost)},
        {"atomics", offsetof(Counts, atomics)},
        {"divergent branches", offsetof(Counts, divergent_branches)},
        {"barriers", offsetof(Counts, barriers)},
        {"flops", offsetof(Counts, flops)},
    };
    Counts first = inspection_counts(a), second = inspection_counts(b);
    bool sampled = inspection_counts_sampled(a) || inspection_counts_sampled(b);
    draw_pair(pane, sampled ? "Counts, from a sample" : "Counts", "A", "B");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        gint64 in_a = G_STRUCT_MEMBER(gint64, &first, rows[i].offset);
        gint64 in_b = G_STRUCT_MEMBER(gint64, &second, rows[i].offset);
        if (in_a || in_b)
            draw_pair(pane, rows[i].title, units_count(in_a).text, units_count(in_b).text);
    }
    pane_take_top(pane, 1);
}

char *side_by_side_page(const Change *change, const char *a_name, const char *b_name, bool ascii) {
    const Run *a = change->before, *b = change->after;
    g_autoptr(Canvas) canvas = canvas_new(PAGE_COLUMNS, PAGE_ROWS);
    Pane pane = canvas_pane(canvas);
    introduce(&pane, "A  ", a_name, a);
    introduce(&pane, "B  ", b_name, b);
    pane_take_top(&pane, 1);
    if (run_comparable(a, b)) {
        draw_pair(&pane, run_is_estimated(b) ? "Estimated times" : "Times", "A", "B");
        draw_times(&pane, a, b);
        pane_take_top(&pane, 1);
    }
    if (a->inspection && b->inspection) draw_counts(&pane, a->inspection, b->inspection);
    g_autofree char *sentence = change_sentence(change, COMPARISON_SUBJECT);
    draw_paragraph(&pane, "", sentence);
    return canvas_text(canvas, ascii);
}
