#include "course/review/figures.h"

#include "base/text.h"
#include "explain/bars.h"
#include "script/placeholder.h"

#include <math.h>

// Two figures this close read as the same one.
static bool agree(double a, double b) {
    return !(fabs(log(a / b)) > log(1.05));
}

static bool quotes(char *const *placeholders, const char *phase, const char *field) {
    g_autofree char *path = g_strdup_printf("%s.%s", phase, field);
    return g_strv_contains((const char *const *)placeholders, path);
}

static void compare_ratios(Review *review, const json_t *values, GStrv placeholders) {
    for (char **busy = placeholders; *busy; busy++) {
        g_autoptr(GString) twin = g_string_new(*busy);
        if (g_string_replace(twin, "busy_ms", "stopwatch_ms", 0) != 2 ||
            g_strv_contains((const char *const *)placeholders, twin->str))
            continue;
        double quoted = placeholder_number(*busy, values);
        double drawn = placeholder_number(twin->str, values);
        if (!agree(quoted, drawn))
            review_remark(review, "the text quotes %s from the busy column, but the bars show %s",
                          units_ratio(quoted).text, units_ratio(drawn).text);
    }
}

// A reader who divides the quoted bytes by the quoted time should get the quoted rate.
static void compare_rates(Review *review, GStrv placeholders) {
    const Run *run = review->evidence->run;
    for (int watch = WATCH_COPY_IN; watch <= WATCH_COPY_OUT; watch++) {
        const char *phase = watch_key(watch);
        Bar bar = bars_one(run, watch);
        bool rate =
            quotes(placeholders, phase, "gb_per_s") || quotes(placeholders, phase, "gflop_per_s");
        if (rate && quotes(placeholders, phase, "stopwatch_ms") &&
            !quotes(placeholders, phase, "busy_ms") &&
            !agree(bar.stopwatch.median_ms, bar.busy.median_ms))
            review_remark(review,
                          "the text quotes the %s's stopwatch, %s, beside a rate that comes "
                          "from its busy time, %s",
                          bar.title, units_time(bar.stopwatch.median_ms).text,
                          units_time(bar.busy.median_ms).text);
    }
}

void review_columns(Review *review) {
    g_autoptr(json_t) values = claim_values(review->evidence);
    g_auto(GStrv) placeholders = placeholder_list(review->evidence->step->text);
    compare_ratios(review, values, placeholders);
    compare_rates(review, placeholders);
}

void review_longest(Review *review) {
    if (!review_says(review, "\\b(longest|slowest) phase")) return;
    const Run *run = review->evidence->run;
    g_auto(GStrv) placeholders = placeholder_list(review->evidence->step->text);
    int longest = WATCH_COPY_IN;
    bool quotes_any = false;
    for (int watch = WATCH_COPY_IN; watch <= WATCH_COPY_OUT; watch++) {
        if (!(run_ms(run, COLUMN_BUSY, watch) <= run_ms(run, COLUMN_BUSY, longest)))
            longest = watch;
        quotes_any |= quotes(placeholders, watch_key(watch), "busy_ms");
    }
    if (quotes_any && !quotes(placeholders, watch_key(longest), "busy_ms"))
        review_remark(review, "the longest phase is the %s, at %s, and the text quotes another",
                      plan_watch_title(run->plan, longest),
                      units_time(run_ms(run, COLUMN_BUSY, longest)).text);
}

void review_dips(Review *review) {
    const Sweep *sweep = review->evidence->sweep;
    if (!sweep || sweep_is_over_size(sweep) || sweep_value(sweep, 0).kind != CHOICE_WHOLE) return;
    int watch = sweep_compared_watch(sweep);
    guint last = sweep->runs->len - 1;
    double trend = log(sweep_ms(sweep, last, watch) / sweep_ms(sweep, 0, watch));
    // Ends that are level give no trend to go against.
    if (!(fabs(trend) > log(1.5))) return;
    for (guint i = 1; i <= last; i++) {
        double step = log(sweep_ms(sweep, i, watch) / sweep_ms(sweep, i - 1, watch));
        if (!(step * trend < 0 && fabs(step) > log(1.05))) continue;
        Figure value = choice_show(sweep_value(sweep, i));
        // What the screen shows as too close to call needs no explaining.
        if (!stats_overlap(run_stats(sweep_run(sweep, i), COLUMN_STOPWATCH, watch),
                           run_stats(sweep_run(sweep, i - 1), COLUMN_STOPWATCH, watch)) &&
            !text_has_word(review->evidence->step->text, value.text))
            review_remark(review, "%s %s goes against the sweep's trend, with no word of why",
                          sweep->knob->name, value.text);
    }
}

void review_twin_bars(Review *review) {
    const Evidence *evidence = review->evidence;
    const char *const *hidden = (const char *const *)evidence->step->hide;
    // The view leaves the repeated route out by itself, unless a ghost gives that row a meaning.
    bool kept = evidence->before && !bars_route_repeats(evidence->before);
    if (g_str_equal(evidence->step->view, "bars") && bars_route_repeats(evidence->run) && kept &&
        !g_strv_contains(hidden, "kernel") && !g_strv_contains(hidden, "total"))
        review_remark(review, "the kernel and the GPU route are the same bar twice; hide one");
}
