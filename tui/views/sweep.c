// The Sweep view over any knob but size: a bar for each value, with its ratio to the baseline.
#include "explain/comparison.h"
#include "explain/verdict.h"
#include "screen/glyphs.h"
#include "views/chart.h"
#include "views/view.h"

#include "explain/bars.h"
#include <math.h>

enum { FIGURE_COLUMNS = 9, RATIO_COLUMNS = 19 };

#define UNTIMED "A sweep's times need a GPU or a recording."

// The pinned run, or else the first that can be believed.
static const Run *baseline_of(const Scene *scene, int watch) {
    return scene->pinned && scene->ghost ? scene->ghost : sweep_baseline(scene->sweep, watch);
}

static bool is_chosen(const Scene *scene, guint index) {
    if (!scene->run || scene->still) return false;
    Choice chosen = settings_get(scene->run->settings, scene->sweep->knob->name);
    return choice_equal(chosen, sweep_value(scene->sweep, index));
}

static void draw_point(const Scene *scene, guint index, Pane line, int title_width, Scale scale,
                       int watch) {
    const Run *run = sweep_run(scene->sweep, index), *attempt = scene->sweep->runs->pdata[index];
    int y = (line.height - 1) / 2, end = line.width - RATIO_COLUMNS;
    bool chosen = is_chosen(scene, index);
    pane_print(pane_part(line, 0, 0, title_width - 1, line.height), 0, y,
               chosen ? INK_ACCENT | STYLE_BOLD : INK_PLAIN, "%s %s", chosen ? "▸" : " ",
               choice_show(sweep_value(scene->sweep, index)).text);
    Pane track = pane_part(line, title_width, 0, end - FIGURE_COLUMNS - title_width, line.height);
    if (!run) {
        const GError *error = attempt ? attempt->error : NULL;
        const char *why = error ? error->message : "…";
        if (g_error_matches(error, WW_ERROR, ERROR_UNRECORDED)) why = "not recorded";
        pane_text(line, title_width, y, INK_DIM, why);
        return;
    }
    Stats stats = run_shown_stats(run, COLUMN_STOPWATCH, watch);
    bool sound = verdict_trusts(run, watch);
    if (stats.count) chart_time(track, scale, stats, sound ? view_ink(watch) : INK_DIM);
    g_autofree char *ratio = comparison_of_runs(run, baseline_of(scene, watch), watch);
    pane_right(line, end, y, STYLE_BOLD, stats_text(stats).text);
    pane_text(line, end + 2, y, sound ? INK_PLAIN : INK_BAD, ratio);
}

int view_sweep_rows(const Scene *scene) {
    enum { PLOT_ROWS = 10, MOST_POINTS = 8 };
    if (!scene->sweep || sweep_is_over_size(scene->sweep)) return PLOT_ROWS;
    return 2 + MIN((int)scene->sweep->runs->len, MOST_POINTS);
}

void view_sweep(Scene *scene, Pane pane) {
    const Sweep *sweep = scene->sweep;
    if (!sweep) {
        if (scene->run && !scene->run->settings->knob_count)
            view_say(pane, "This experiment has no knob to sweep.");
        return;
    }
    bool untimed = sweep_is_untimed(sweep);
    if (sweep_is_over_size(sweep)) {
        if (untimed) {
            view_say(pane, UNTIMED);
        } else {
            view_curves(scene, pane);
        }
        return;
    }
    int watch = sweep_compared_watch(sweep), count = (int)sweep->runs->len, title_width = 8,
        chosen = 0;
    double most_ms = 0;
    for (guint i = 0; i < sweep->runs->len; i++) {
        if (sweep_run(sweep, i))
            most_ms =
                fmax(most_ms,
                     bar_reach_ms(run_shown_stats(sweep_run(sweep, i), COLUMN_STOPWATCH, watch)));
        if (is_chosen(scene, i)) chosen = (int)i;
        title_width = MAX(title_width, glyphs_width(choice_show(sweep_value(sweep, i)).text) + 4);
    }
    title_width = MIN(title_width, pane.width / 3);
    g_autofree char *heading =
        g_strdup_printf("%s stopwatch by %s", watch == WATCH_TOTAL ? "GPU route" : watch_key(watch),
                        sweep->knob->name);
    pane_right(pane_take_top(&pane, 1), pane.width, 0, INK_DIM, untimed ? UNTIMED : heading);
    g_auto(Sheet) summary = sheet_new(pane.width);
    g_autofree char *words = sweep_summary(sweep);
    if (*words && pane.height > count + 2) sheet_say(&summary, STYLE_BOLD, "%s", words);
    if (scene->still) pane.height = MIN(pane.height, count + 1 + sheet_height(&summary));
    sheet_draw(&summary, pane_take_foot(&pane, sheet_height(&summary)));
    int pitch = scene->still ? 1 : CLAMP((pane.height - 1) / MAX(count, 1), 1, 4),
        shown = CLAMP(pane.height - 1, 0, count);
    int first = CLAMP(chosen - shown / 2, 0, count - shown);
    Scale scale = scale_linear(most_ms);
    for (int i = first; i < first + shown; i++) {
        Pane line = pane_take_top(&pane, pitch);
        if (pitch > 1) pane_take_top(&line, 1);
        draw_point(scene, (guint)i, line, title_width, scale, watch);
    }
    chart_axis(pane_part(pane, title_width, 0,
                         pane.width - RATIO_COLUMNS - FIGURE_COLUMNS - title_width, 1),
               scale, pane.width);
    if (shown < count)
        pane_print(pane, pane.width - RATIO_COLUMNS + 2, 0, INK_WARN, "%d hidden", count - shown);
    if (shown == count && scene->pinned)
        pane_right(pane, pane.width, 0, INK_DIM, "against the pinned run");
}
