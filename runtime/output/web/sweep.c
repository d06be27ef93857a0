#include "output/web/sweep.h"

#include "explain/comparison.h"
#include "explain/fit.h"
#include "output/web/markup.h"
#include "output/web/svg.h"

static void add_table(GString *page, const Sweep *sweep) {
    int watch = sweep_is_over_size(sweep) ? WATCH_TOTAL : sweep_compared_watch(sweep);
    markup_append(page,
                  "<details><summary>As a table</summary><table>"
                  "<tr><th scope=\"col\">%s</th><th scope=\"col\">%s stopwatch</th></tr>\n",
                  sweep->knob->name, watch == WATCH_TOTAL ? "GPU route" : watch_key(watch));
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        if (!run) continue;
        g_string_append(page, "<tr><th scope=\"row\">");
        markup_plain(page, choice_show(sweep_value(sweep, i)).text);
        markup_append(page, "</th><td>%s</td></tr>\n",
                      stats_text(run_shown_stats(run, COLUMN_STOPWATCH, watch)).text);
    }
    g_string_append(page, "</table></details>\n");
}

void web_sweep(GString *page, const Sweep *sweep) {
    guint count = 0;
    for (guint i = 0; i < sweep->runs->len; i++) count += sweep_run(sweep, i) != NULL;
    if (count < 2) return;
    g_autofree char *words = NULL;
    if (sweep_is_over_size(sweep)) sweep_break_even(sweep, &words);
    if (!words) words = sweep_summary(sweep);
    svg_sweep(page, sweep);
    if (words) markup_element(page, "p", "comparison", words);
    add_table(page, sweep);
}
