// The Timeline view: one traced sample, with a lane for the stopwatches, the CPU and each stream.
#include "explain/timeline.h"

#include "model/plan/waits.h"
#include "screen/glyphs.h"
#include "views/chart.h"
#include "views/view.h"

#include <math.h>

enum { TITLE_COLUMNS = 11 };

typedef struct {
    double origin_ms;
    Scale scale;
} Window;

// Zoomed, it spans the kernels with their launches and stopwatches.
static Window window_of(const GArray *spans, bool zoomed) {
    double first = INFINITY, last = 0;
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (zoomed && !watch_is_kernel(span->watch)) continue;
        first = fmin(first, span->start_ms);
        last = fmax(last, span->end_ms);
    }
    if (isinf(first)) return zoomed ? window_of(spans, false) : (Window){0, scale_linear(0)};
    return (Window){first, scale_linear((last - first) * (zoomed ? 1.15 : 1))};
}

static gunichar shade_of(int watch, bool is_estimate) {
    if (is_estimate) return U'╱';
    if (watch == WATCH_COPY_IN) return U'▓';
    return watch == WATCH_COPY_OUT ? U'▒' : U'█';
}

static void draw_span(Pane track, Window window, const Span *span, bool is_estimate) {
    double from = (span->start_ms - window.origin_ms) / window.scale.high_ms,
           to = (span->end_ms - window.origin_ms) / window.scale.high_ms;
    if (to <= 0 || from > 1) return;
    int x = MIN((int)lround(MAX(from, 0) * track.width), track.width - 1),
        end = MAX((int)lround(MIN(to, 1) * track.width), x + 1);
    Pane box = pane_part(track, x, 0, end - x, track.height);
    Style style = view_ink(span->watch);
    int label_x = (box.width - glyphs_width(span->title)) / 2;
    if (span->lane == LANE_WATCHES) {
        pane_fill(box, style, U'─');
        if (from >= 0) pane_put(box, 0, 0, style, U'├');
        if (to <= 1) pane_put(box, box.width - 1, 0, style, box.width > 1 ? U'┤' : U'│');
        if (label_x >= 2) pane_print(box, label_x - 1, 0, style, " %s ", span->title);
        return;
    }
    bool waits = span->lane == LANE_CPU && span->watch == WATCH_NONE;
    pane_fill(box, style, waits ? U'░' : shade_of(span->watch, is_estimate));
    if (box.width >= glyphs_width(span->title))
        pane_text(box, label_x, (box.height - 1) / 2, style | STYLE_REVERSE, span->title);
}

// Short spans are drawn last, so that a long neighbour cannot cover them, and kernels last of all.
static int in_drawing_order(const void *first, const void *second) {
    const Span *a = first, *b = second;
    double gap = (b->end_ms - b->start_ms) - (a->end_ms - a->start_ms);
    return watch_is_kernel(a->watch) != watch_is_kernel(b->watch)
               ? watch_is_kernel(a->watch) - watch_is_kernel(b->watch)
               : (gap > 0) - (gap < 0);
}

// The total's stopwatch has a row of its own, above the others'.
static int row_of(const Span *span) {
    return span->lane == LANE_WATCHES && span->watch == WATCH_TOTAL ? 0 : span->lane + 1;
}

static void add_story(Sheet *sheet, const Run *run, const GArray *spans) {
    double first = window_of(spans, true).origin_ms, last[LANE_GPU + 1] = {NAN, NAN, NAN};
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        int lane = MIN(span->lane, LANE_GPU);
        if (watch_is_kernel(span->watch)) last[lane] = fmax(last[lane], span->end_ms);
    }
    if (run_shown_trace(run)->partial) {
        sheet_say(sheet, INK_DIM, "Only the start of this long program is drawn.");
    } else if (run->plan->events) {
        sheet_say(sheet, INK_PLAIN,
                  "The stopwatches' marks show when the CPU recorded each event. The GPU stamps an "
                  "event later, on "
                  "reaching it.");
    } else if (!isnan(last[LANE_WATCHES] + last[LANE_CPU] + last[LANE_GPU])) {
        bool early = plan_unwaited(run->plan, WATCH_KERNEL) && last[LANE_GPU] > last[LANE_WATCHES];
        sheet_say(sheet, early ? INK_BAD : INK_PLAIN,
                  early ? "The launch returns after %s and its stopwatch stops after %s, but the "
                          "kernel is still "
                          "running until %s."
                        : "The launch returns after %s and its stopwatch stops after %s. The "
                          "kernel ended after %s.",
                  run_time_text(run, last[LANE_CPU] - first).text,
                  run_time_text(run, last[LANE_WATCHES] - first).text,
                  run_time_text(run, last[LANE_GPU] - first).text);
    }
    const char *untraced = run->times.untraced;
    if (untraced) sheet_say(sheet, INK_WARN, "There is no GPU lane: %s.", untraced);
}

static void draw_key(Pane pane, bool is_estimate) {
    static const struct {
        int watch;
        const char *text;
    } entries[] = {{WATCH_COPY_IN, "▓ copy in"},
                   {WATCH_KERNEL, "█ kernel"},
                   {WATCH_COPY_OUT, "▒ copy out"},
                   {WATCH_NONE, "░ wait"},
                   {WATCH_TOTAL, "├ start  ┤ stop"}};
    int x = pane.width >= 76 ? TITLE_COLUMNS : 0;
    enum { SHADED_ENTRIES = 3 };
    if (is_estimate) x = pane_text(pane, x, 0, INK_PLAIN, "╱ estimated call or work") + 3;
    for (size_t i = is_estimate ? SHADED_ENTRIES : 0;
         i < G_N_ELEMENTS(entries) && x + glyphs_width(entries[i].text) <= pane.width; i++)
        x = pane_text(pane, x, 0, view_ink(entries[i].watch), entries[i].text) + 3;
}

enum { MOST_ROWS = LANE_GPU + LIMIT_STREAMS + 2 };

// Marks the rows that have a span, and returns how many do.
static int find_rows(const GArray *spans, bool used[MOST_ROWS]) {
    int count = 0;
    for (guint i = 0; i < spans->len; i++) used[row_of(&g_array_index(spans, Span, i))] = true;
    for (int row = 0; row < MOST_ROWS; row++) count += used[row];
    return count;
}

int view_timeline_rows(const Scene *scene) {
    enum { AROUND_ROWS = 2 }; // The heading and the axis.
    g_autoptr(GArray) spans = run_has_data(scene->run) ? timeline_spans(scene->run) : NULL;
    if (!spans) return 2 * AROUND_ROWS;
    g_auto(Sheet) story = sheet_new(scene->columns);
    add_story(&story, scene->run, spans);
    return AROUND_ROWS + find_rows(spans, (bool[MOST_ROWS]){false}) + sheet_height(&story);
}

void view_timeline(Scene *scene, Pane pane) {
    const Run *run = scene_timed(scene);
    g_autoptr(GArray) spans = run_has_data(run) ? timeline_spans(run) : NULL;
    if (!spans || !spans->len) {
        if (run && run->done)
            view_say(pane,
                     run->source == SOURCE_CPU
                         ? "A timeline needs a GPU, a recording, or an estimate of every kernel."
                         : "This run has no trace.");
        return;
    }
    bool zoomed = (scene->zoom % 2 == 1) != scene_lists(scene->focus, run, WATCH_KERNEL);
    Window window = window_of(spans, zoomed);
    g_autofree char *heading =
        g_strconcat(run_is_estimated(run) ? "an estimate" : "one traced sample",
                    zoomed ? ", zoomed" : "", NULL);
    pane_right(pane_take_top(&pane, 1), pane.width, 0, INK_DIM, heading);
    bool used[MOST_ROWS] = {false};
    int count = find_rows(spans, used);
    int pitch = CLAMP((pane.height - 4) / count, 1, 4), shown = MIN(count, pane.height - 1);
    g_array_sort(spans, in_drawing_order);
    if (pitch > 1) pane_take_top(&pane, 1);
    for (int row = 0, drawn = 0; drawn < shown; row++) {
        if (!used[row]) continue;
        drawn++;
        bool is_watch = row <= LANE_WATCHES + 1;
        Pane lane = pane_take_top(&pane, is_watch ? 1 : pitch);
        if (pitch > 1 && !is_watch) pane_take_top(&lane, 1);
        g_autofree char *title = timeline_lane_title(run, MAX(row - 1, LANE_WATCHES));
        if (row != 1 || !used[0])
            pane_text(pane_part(lane, 0, 0, TITLE_COLUMNS - 1, lane.height), 0,
                      (lane.height - 1) / 2, is_watch ? INK_DIM : STYLE_BOLD, title);
        for (guint i = 0; i < spans->len; i++) {
            const Span *span = &g_array_index(spans, Span, i);
            if (row_of(span) == row)
                draw_span(pane_part(lane, TITLE_COLUMNS, 0, lane.width, lane.height), window, span,
                          run_is_estimated(run));
        }
    }
    Pane axis = pane_take_top(&pane, 1);
    if (shown < count) pane_print(axis, 0, 0, INK_WARN, "%d hidden", count - shown);
    chart_axis(pane_part(axis, TITLE_COLUMNS, 0, axis.width, 1), window.scale, axis.width);
    g_auto(Sheet) story = sheet_new(pane.width);
    add_story(&story, run, spans);
    if (pane.height > sheet_height(&story))
        draw_key(pane_take_top(&pane, pane.height > sheet_height(&story) + 1 ? 2 : 1),
                 run_is_estimated(run));
    sheet_draw(&story, pane);
}
