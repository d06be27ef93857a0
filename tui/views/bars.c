// The Bars view: a row for each phase, over the ghost of the run before.
#include "explain/bars.h"

#include "screen/digits.h"
#include "screen/glyphs.h"
#include "views/chart.h"
#include "views/notes.h"

#include <math.h>

enum {
    FIGURE_COLUMNS = 9,
    LEAST_TRACK_COLUMNS = 20,
    NOTE_ROWS = 4,
    MOST_PITCH = 4,
    MOST_LARGE_PITCH = 6,
};

typedef struct {
    Bar bar;
    bool present; // Otherwise only the ghost has this phase.
    double ms, ghost_ms;
} BarRow;

static int rank_of(const void *row) {
    int watch = ((const BarRow *)row)->bar.watch;
    if (watch >= WATCH_ALLOCATION) return WATCH_COPY_OUT;
    return watch_is_label(watch) ? WATCH_KERNEL : watch;
}

static int by_rank(const void *a, const void *b) {
    return rank_of(a) - rank_of(b);
}

static void add_ghosts(GArray *rows, const Scene *scene) {
    g_autoptr(GArray) bars = bars_of(scene->ghost);
    bool has_data = run_has_data(scene->run);
    guint own = rows->len;
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        guint match = 0;
        while (match < own &&
               !g_str_equal(g_array_index(rows, BarRow, match).bar.title, bar->title))
            match++;
        if (match < own) g_array_index(rows, BarRow, match).ghost_ms = bar_ms(bar);
        // A phase that has gone keeps its row, so that the eye sees it go.
        bool stays = !has_data || (bar->watch < WATCH_STARTUP && !bars_has(scene->run, bar->watch));
        if (match < own || !stays || scene_lists(scene->hide, scene->ghost, bar->watch)) continue;
        g_array_append_val(rows, ((BarRow){.bar = *bar, .ms = NAN, .ghost_ms = bar_ms(bar)}));
    }
}

// A route that is only the kernel keeps its row while a ghost shows what it has shed.
static void drop_repeated_route(GArray *rows, const Scene *scene) {
    const Run *const runs[] = {scene->run, scene->ghost};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        if (!run_has_data(runs[i])) continue;
        if (!bars_route_repeats(runs[i]) || scene_lists(scene->hide, runs[i], WATCH_KERNEL)) return;
    }
    for (guint i = rows->len; i-- > 0;) {
        if (g_array_index(rows, BarRow, i).bar.watch == WATCH_TOTAL) g_array_remove_index(rows, i);
    }
}

static GArray *rows_of(const Scene *scene) {
    GArray *rows = g_array_new(false, false, sizeof(BarRow));
    g_autoptr(GArray) bars = run_has_data(scene->run) ? bars_of(scene_timed(scene)) : NULL;
    for (guint i = 0; bars && i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        if (!scene_lists(scene->hide, scene->run, bar->watch))
            g_array_append_val(rows, ((BarRow){*bar, true, bar_ms(bar), NAN}));
    }
    if (scene->ghost && scene->ghost != scene->run) add_ghosts(rows, scene);
    // Printed text keeps the row, since scripts read it.
    if (!scene->still) drop_repeated_route(rows, scene);
    g_array_sort(rows, by_rank);
    return rows;
}

// z goes round the step's focus if it has one, all the bars, the small bars and a log scale.
static Scale scale_of(const Scene *scene, const GArray *rows, const char **name) {
    double most = 0, focused = 0, least = INFINITY, longest = 0, small = 0;
    for (guint i = 0; i < rows->len; i++) {
        const BarRow *row = &g_array_index(rows, BarRow, i);
        const Run *run = row->present ? scene->run : scene->ghost;
        if (row->bar.watch == WATCH_STARTUP || bars_may_overrun(run, row->bar.watch)) continue;
        double both = fmax(row->present ? bar_reach_ms(bar_stats(&row->bar)) : NAN, row->ghost_ms);
        most = fmax(most, both);
        longest = fmax(longest, row->ms);
        least = fmin(least, fmin(row->ms, row->ghost_ms));
        if (scene_lists(scene->focus, run, row->bar.watch)) focused = fmax(focused, both);
    }
    for (guint i = 0; i < rows->len; i++) {
        const BarRow *row = &g_array_index(rows, BarRow, i);
        if (row->bar.watch != WATCH_STARTUP && row->ms < most / 5) small = fmax(small, row->ms);
    }
    int mode = focused > 0 ? scene->zoom % 4 - 1 : scene->zoom % 3;
    *name = mode == 2 ? "log scale" : mode == 1 || (mode < 0 && focused < most) ? "zoomed" : "";
    if (mode == 2) return scale_log(least, most);
    return scale_linear(mode < 0 ? focused : mode == 0 ? most : small > 0 ? small : longest / 2);
}

// The route is shaded by the share that each of its phases takes.
static void shade_route(const Run *run, Pane track) {
    static const gunichar shades[] = {
        [WATCH_COPY_IN] = U'▓', [WATCH_KERNEL] = U'█', [WATCH_COPY_OUT] = U'▒'};
    double sum_ms = 0, reached_ms = 0;
    int cells = 0, x = 0;
    while (cells < track.width && pane_cell(track, cells, 0)->glyph == U'█') cells++;
    for (int watch = WATCH_COPY_IN; watch <= WATCH_COPY_OUT; watch++)
        sum_ms += fmax(run_ms(run, COLUMN_STOPWATCH, watch), 0);
    for (int watch = WATCH_COPY_IN; watch <= WATCH_COPY_OUT && sum_ms > 0; watch++) {
        double ms = run_ms(run, COLUMN_STOPWATCH, watch);
        if (!(ms > 0)) continue;
        reached_ms += ms;
        int end = (int)lround(cells * reached_ms / sum_ms);
        pane_fill(pane_part(track, x, 0, end - x, track.height), view_ink(watch), shades[watch]);
        for (int y = 0; y < track.height && cells < track.width; y++)
            pane_cell(track, cells, y)->style = view_ink(watch);
        x = end;
    }
}

static const char *why_no_bar(const Scene *scene, const BarRow *row) {
    const Run *run = scene->run;
    if (!run_has_data(run) || !isnan(row->ms)) return NULL;
    // A program's phases are known only once it has run.
    if (!row->present) return run->plan->captured && !run->capture.present ? NULL : "left out";
    if (run_is_estimated(run) && row->bar.watch != WATCH_HOST)
        return run_awaits(run, PRODUCT_INSPECTION) || row->bar.caveat ? NULL : "no estimate";
    if (run->source == SOURCE_CPU && row->bar.watch != WATCH_HOST) return "no GPU";
    return run_awaits(run, PRODUCT_TIMES) ? NULL : "not measured";
}

static void draw_track(const Scene *scene, const BarRow *row, Pane track, Scale scale) {
    const char *remark = why_no_bar(scene, row);
    if (row->bar.watch == WATCH_STARTUP && !remark) {
        const char *whole = "once a process; off the scale";
        pane_text(track, 0, (track.height - 1) / 2, INK_DIM,
                  glyphs_width(whole) <= track.width ? whole : "off the scale");
        return;
    }
    if (!isnan(row->ms)) chart_time(track, scale, bar_stats(&row->bar), view_ink(row->bar.watch));
    bool whole = scale.tick_ms > 0 && row->ms <= scale.high_ms && track.height > 0;
    if (row->bar.watch == WATCH_TOTAL && whole) shade_route(scene_timed(scene), track);
    int end = 0;
    while (end < track.width && track.height && pane_cell(track, end, 0)->glyph != ' ') end++;
    if (!isnan(row->ghost_ms)) chart_ghost(track, scale_place(scale, row->ghost_ms));
    if (!remark && row->present) remark = row->bar.caveat;
    if (!remark && row->present && !row->bar.stopwatch.count && row->bar.busy.count)
        remark = "busy time";
    if (!remark && row->bar.watch == WATCH_HOST && run_is_estimated(scene->run) && !isnan(row->ms))
        remark = "measured here";
    if (!remark) return;
    bool is_cut = row->bar.watch == WATCH_HOST && row->ms > scale.high_ms; // Its arrow stays.
    Style style = row->present && row->bar.caveat ? INK_BAD : INK_DIM;
    pane_print(track, MIN(end, track.width - glyphs_width(remark) - 2 - is_cut),
               (track.height - 1) / 2, style, end ? " %s " : "%s ", remark);
}

typedef struct {
    int title, track, history; // Widths.
    int stopwatch, busy, was;  // Where each column ends; 0 for one that is left out.
    bool digits;               // The stopwatch is in large figures.
} Columns;

// Takes a column off the track if that leaves enough of it.
static bool claim(Columns *columns, int width, int least_track) {
    bool fits = columns->track - width >= least_track;
    if (fits) columns->track -= width;
    return fits;
}

// The columns are claimed in order of need.
static Columns columns_of(const Scene *scene, const GArray *rows, int width, bool tall) {
    Columns columns = {.title = 11};
    for (guint i = 0; i < rows->len; i++)
        columns.title =
            MAX(columns.title, glyphs_width(g_array_index(rows, BarRow, i).bar.title) + 2);
    columns.title = MIN(columns.title, width / 3);
    columns.track = width - columns.title - FIGURE_COLUMNS;
    bool busy = claim(&columns, FIGURE_COLUMNS, LEAST_TRACK_COLUMNS / 2);
    if (scene->large && tall)
        columns.digits = claim(&columns, DIGITS_COLUMNS - FIGURE_COLUMNS, LEAST_TRACK_COLUMNS);
    for (int length = HISTORY_LENGTH; scene->history && !columns.history && length > 4;
         length /= 2) {
        if (claim(&columns, length + 1, LEAST_TRACK_COLUMNS)) columns.history = length;
    }
    int least_track = scene->large ? 3 * LEAST_TRACK_COLUMNS : LEAST_TRACK_COLUMNS + FIGURE_COLUMNS;
    bool was = !scene->still && claim(&columns, FIGURE_COLUMNS, least_track);
    columns.was = was ? width : 0;
    columns.busy = busy ? width - was * FIGURE_COLUMNS : 0;
    columns.stopwatch = width - (was + busy) * FIGURE_COLUMNS;
    return columns;
}

static void draw_column(Pane pane, int end, int y, Style style, const char *text) {
    if (end) pane_right(pane, end, y, style, text);
}

static void draw_figures(const Scene *scene, const BarRow *row, Pane pane, Columns columns) {
    int y = (pane.height - 1) / 2;
    Figure stopwatch = row->present ? stats_text(row->bar.stopwatch) : units_time(NAN);
    bool pending = row->present ? !row->bar.stopwatch.count && run_awaits(scene->run, PRODUCT_TIMES)
                                : !run_has_data(scene->run);
    if (pending) stopwatch = units_word("…");
    Style ink = view_ink(row->bar.watch);
    if (columns.digits && !row->bar.stopwatch.estimated) {
        int top = (pane.height - DIGITS_ROWS + 1) / 2;
        digits_draw(pane_part(pane, 0, top, columns.stopwatch, DIGITS_ROWS), ink, stopwatch.text);
    } else {
        pane_right(pane, columns.stopwatch, y, STYLE_BOLD, stopwatch.text);
    }
    if (row->present && row->bar.busy.count && !scene_hides(scene, "busy"))
        draw_column(pane, columns.busy, y, INK_PLAIN, stats_text(row->bar.busy).text);
    if (!isnan(row->ghost_ms)) {
        const Run *ghost = row->bar.watch == WATCH_HOST ? NULL : scene->ghost;
        draw_column(pane, columns.was, y, INK_DIM, run_time_text(ghost, row->ghost_ms).text);
    }
    if (columns.history && row->present) {
        Pane place = pane_part(pane, columns.title + columns.track + 1, y, columns.history, 1);
        history_draw(scene->history, row->bar.watch, place, ink);
    }
}

static void draw_heading(const Scene *scene, Pane pane, Columns columns) {
    bool events = run_has_data(scene->run) && scene->run->plan->events;
    const Capture *capture = scene->run ? &scene->run->capture : NULL;
    if (capture && capture->present && (!capture->on_standin || run_is_estimated(scene->run)))
        pane_text(pane, 0, 0, INK_DIM, capture->as_written ? "as written" : "its calls, replayed");
    pane_right(pane, columns.stopwatch, 0, INK_DIM, events ? "events" : "stopwatch");
    if (!scene_hides(scene, "busy")) draw_column(pane, columns.busy, 0, INK_DIM, "busy");
    if (scene->ghost && (scene->pinned || scene->ghost != scene->run))
        draw_column(pane, columns.was, 0, INK_DIM, scene->pinned ? "baseline" : "was");
    if (columns.history) pane_text(pane, columns.title + columns.track + 1, 0, INK_DIM, "lately");
}

static void draw_row(const Scene *scene, const BarRow *row, Pane line, Columns columns,
                     Scale scale) {
    int thickness = MAX(line.height - 1, 1);
    line.height = MIN(line.height, columns.digits ? MAX(thickness, DIGITS_ROWS) : thickness);
    Style style = row->present ? view_ink(row->bar.watch) : INK_DIM;
    if (row->present && row->bar.watch == WATCH_TOTAL) style |= STYLE_BOLD;
    pane_text(pane_part(line, 0, 0, columns.title - 1, line.height), 0, (line.height - 1) / 2,
              style, row->bar.title);
    draw_track(scene, row, pane_part(line, columns.title, 0, columns.track, thickness), scale);
    draw_figures(scene, row, line, columns);
}

static void draw_axis(const Scene *scene, Pane axis, Columns columns, Scale scale) {
    bool tells = run_has_data(scene->run) && !scene->large;
    g_autofree char *method = tells ? bars_method(scene_timed(scene)) : g_strdup("");
    const char *legend = tells && run_is_estimated(scene->run) ? "├─┤ likely range" : method;
    int free_end = pane_right(axis, axis.width, 0, INK_DIM, legend) - 1;
    chart_axis(pane_part(axis, columns.title, 0, columns.track, 1), scale,
               free_end - columns.title);
}

// The rows from one bar to the next.
static int pitch_of(const Scene *scene, int count, Pane pane) {
    int height = pane.height, note_rows = notes_least_rows(scene, pane.width);
    // Estimates come with more words, which need the rows.
    bool sparse = scene->run && scene->run->source == SOURCE_CPU && !scene->large;
    if (scene->still || !count) return 1;
    // Large figures need three rows, and are worth the axis and all but the first notes.
    if (scene->large) return CLAMP((height - note_rows) / count, 1, MOST_LARGE_PITCH);
    return CLAMP((height - (sparse ? 5 : 2) * NOTE_ROWS) / count, 1, MOST_PITCH);
}

int view_bars_rows(const Scene *scene) {
    g_autoptr(GArray) rows = rows_of(scene);
    return (int)rows->len + 2 + notes_least_rows(scene, scene->columns) + scene->large;
}

void view_bars(Scene *scene, Pane pane) {
    g_autoptr(GArray) rows = rows_of(scene);
    Pane heading = pane_take_top(&pane, 1);
    int count = (int)rows->len, pitch = pitch_of(scene, count, pane);
    int shown = MIN(count, MAX(pane.height - 2, 1));
    Columns columns = columns_of(scene, rows, pane.width, pitch >= DIGITS_ROWS);
    const char *scale_name = NULL;
    Scale scale = scale_of(scene, rows, &scale_name);
    if (count) draw_heading(scene, heading, columns);
    if (!scene->large && pitch > 1) pane_take_top(&pane, 1);
    for (int i = 0; i < shown; i++) {
        // With too many to show, the last rows keep their place, since the total is among them.
        const BarRow *row = &g_array_index(rows, BarRow, i + 2 >= shown ? count - shown + i : i);
        draw_row(scene, row, pane_take_top(&pane, pitch), columns, scale);
    }
    bool spare = pane.height > notes_least_rows(scene, pane.width) + 1;
    bool has_axis = count && (!scene->large || spare || shown < count || *scale_name);
    Pane axis = pane_take_top(&pane, has_axis);
    if (shown < count) pane_print(axis, 0, 0, INK_WARN, "%d hidden", count - shown);
    if (shown == count && !scale.empty) pane_text(axis, 0, 0, INK_ACCENT, scale_name);
    draw_axis(scene, axis, columns, scale);
    if (pane.height > NOTE_ROWS + 2) pane_take_top(&pane, 1);
    notes_draw(scene, pane);
}
