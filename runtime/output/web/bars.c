#include "output/web/bars.h"

#include "explain/bars.h"
#include "output/web/markup.h"
#include "output/web/svg.h"

#include "explain/estimates.h"
#include <math.h>

// NaN for a bar that is not drawn.
static double length_ms(const Run *run, const Bar *bar) {
    return bar->watch == WATCH_STARTUP || bars_may_overrun(run, bar->watch) ? NAN : bar_ms(bar);
}

static const char *remark_on(const Run *run, const Bar *bar) {
    if (isnan(bar_ms(bar)) && run_is_estimated(run) && bar->watch != WATCH_HOST)
        return "no estimate";
    if (isnan(bar_ms(bar))) return run->source == SOURCE_CPU ? "no GPU" : "not measured";
    if (bars_may_overrun(run, bar->watch)) return "measured here; not drawn";
    if (bar->watch == WATCH_HOST && run_is_estimated(run)) return "measured here";
    if (bar->watch == WATCH_STARTUP) return "once a process; off the scale";
    return bar->caveat ? bar->caveat : "";
}

// The range lies inside the bar's box, so that it follows the bar when a page scales that.
static void add_estimate(GString *page, const Bar *bar, double longest_ms) {
    Stats stats = bar_stats(bar);
    g_autofree char *range = estimates_range(stats);
    double ms = fmax(stats.median_ms, 1e-9);
    markup_append(page,
                  "<div class=\"bar estimate\" data-ms=\"%.4g\" data-reach=\"%.4g\" "
                  "style=\"width:%.1f%%;color:%s\" title=\"An estimate: probably %s\">"
                  "<span class=\"range\" style=\"left:%.0f%%;width:%.0f%%\"></span></div>",
                  ms, bar_reach_ms(stats), 100 * ms / longest_ms, svg_colour(bar->watch), range,
                  100 * stats.low_ms / ms, 100 * (stats.high_ms - stats.low_ms) / ms);
}

static void add_row(GString *page, const Run *run, const Bar *bar, double longest_ms) {
    const char *phase = watch_key(watch_is_kernel(bar->watch) ? WATCH_KERNEL : bar->watch);
    bool repeats = bar->watch == WATCH_TOTAL && bars_route_repeats(run);
    double ms = length_ms(run, bar);
    markup_append(page, "<tr data-phase=\"%s\" class=\"%s\"><th scope=\"row\">", phase,
                  repeats ? "repeats" : "");
    markup_plain(page, bar->title);
    g_string_append(page, "</th><td class=\"length\"><div class=\"track\">\n");
    if (ms > 0 && bar_stats(bar).estimated) {
        add_estimate(page, bar, longest_ms);
    } else if (!isnan(ms)) {
        markup_append(
            page, "<div class=\"bar\" data-ms=\"%.4g\" style=\"width:%.1f%%;background:%s\"></div>",
            ms, ms > 0 ? 100 * ms / longest_ms : 0, svg_colour(bar->watch));
    }
    markup_element(page, "span", bar->caveat ? "remark bad" : "remark", remark_on(run, bar));
    markup_append(page, "</div></td><td class=\"figure\">%s</td><td class=\"busy\">%s</td></tr>\n",
                  stats_text(bar->stopwatch).text,
                  bar->busy.count ? stats_text(bar->busy).text : "");
}

void web_bars(GString *page, const Run *run) {
    g_autoptr(GArray) bars = bars_of(run);
    double longest_ms = 0;
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        if (!isnan(length_ms(run, bar)))
            longest_ms = fmax(longest_ms, bar_reach_ms(bar_stats(bar)));
    }
    markup_append(page,
                  "<table class=\"bars\" aria-label=\"The time of each phase\"><thead><tr>"
                  "<th>phase</th><th><span class=\"unseen\">bar</span></th><th>%s</th>"
                  "<th class=\"busy\">busy</th></tr></thead><tbody>\n",
                  run->plan->events ? "events" : "stopwatch");
    for (guint i = 0; i < bars->len; i++)
        add_row(page, run, &g_array_index(bars, Bar, i), longest_ms);
    g_string_append(page, "</tbody></table>\n");
}
