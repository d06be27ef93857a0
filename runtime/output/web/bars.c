#include "output/web/bars.h"

#include "explain/bars.h"
#include "output/web/markup.h"
#include "output/web/svg.h"

#include <math.h>

// NaN for a bar that is not drawn.
static double length_ms(const Bar *bar) {
    return bar->watch == WATCH_STARTUP ? NAN : bar_ms(bar);
}

static const char *remark_on(const Run *run, const Bar *bar) {
    if (isnan(bar_ms(bar))) return run->source == SOURCE_CPU ? "no GPU" : "not measured";
    if (bar->watch == WATCH_STARTUP) return "once a process; off the scale";
    return bar->caveat ? bar->caveat : "";
}

static void add_row(GString *page, const Run *run, const Bar *bar, double longest_ms) {
    const char *phase = watch_key(watch_is_kernel(bar->watch) ? WATCH_KERNEL : bar->watch);
    bool repeats = bar->watch == WATCH_TOTAL && bars_route_repeats(run);
    double ms = length_ms(bar);
    markup_append(page, "<tr data-phase=\"%s\" class=\"%s\"><th scope=\"row\">", phase,
                  repeats ? "repeats" : "");
    markup_plain(page, bar->title);
    g_string_append(page, "</th><td class=\"length\"><div class=\"track\">\n");
    if (!isnan(ms)) {
        markup_append(
            page, "<div class=\"bar\" data-ms=\"%.4g\" style=\"width:%.1f%%;background:%s\"></div>",
            ms, ms > 0 ? 100 * ms / longest_ms : 0, svg_colour(bar->watch));
    }
    markup_element(page, "span", bar->caveat ? "remark bad" : "remark", remark_on(run, bar));
    markup_append(page, "</div></td><td class=\"figure\">%s</td><td class=\"busy\">%s</td></tr>\n",
                  units_time(bar->stopwatch.median_ms).text,
                  bar->busy.count ? units_time(bar->busy.median_ms).text : "");
}

void web_bars(GString *page, const Run *run) {
    g_autoptr(GArray) bars = bars_of(run);
    double longest_ms = 0;
    for (guint i = 0; i < bars->len; i++)
        longest_ms = fmax(longest_ms, length_ms(&g_array_index(bars, Bar, i)));
    markup_append(page,
                  "<table class=\"bars\" aria-label=\"The time of each phase\"><thead><tr>"
                  "<th>phase</th><th><span class=\"unseen\">bar</span></th><th>%s</th>"
                  "<th class=\"busy\">busy</th></tr></thead><tbody>\n",
                  run->plan->events ? "events" : "stopwatch");
    for (guint i = 0; i < bars->len; i++)
        add_row(page, run, &g_array_index(bars, Bar, i), longest_ms);
    g_string_append(page, "</tbody></table>\n");
}
