#include "explain/comparison.h"

#include "explain/bars.h"
#include "explain/unfair_launch.h"
#include "explain/verdict.h"

#include <math.h>

// `ratio` is one time over another: "2.0× as long" for 2, and "2.0× as fast" for a half.
static Figure ratio_words(const Run *run, double ratio) {
    Figure words;
    g_snprintf(words.text, sizeof words.text, ratio > 1 ? "%s%s as long" : "%s%s as fast",
               run_is_estimated(run) ? "≈ " : "", units_ratio(ratio > 1 ? ratio : 1 / ratio).text);
    return words;
}

static const char *ratio_verb(double ratio) {
    return ratio > 1 ? "takes" : "is";
}

// NaN where the two cannot be told apart. Under 5% apart, a ratio would print as 1.0×.
static double clear_ratio(Stats own, Stats other) {
    double ratio = own.median_ms / other.median_ms;
    bool apart = !stats_overlap(own, other) && fabs(log(ratio)) > log(1.05);
    // Two estimates err mostly in the same direction, so their ranges would say too little.
    if (own.estimated && other.estimated) apart = fabs(log(ratio)) > log(1.15);
    return apart && isfinite(ratio) && ratio > 0 ? ratio : NAN;
}

static Stats stopwatch_of(const Run *run, int watch) {
    return run_shown_stats(run, COLUMN_STOPWATCH, watch);
}

char *comparison_with_host(const Run *run) {
    if (verdict_bars_claim(run, WATCH_HOST) || verdict_bars_claim(run, WATCH_TOTAL))
        return g_strdup("");
    Stats host = stopwatch_of(run, WATCH_HOST), total = stopwatch_of(run, WATCH_TOTAL);
    if (!(host.median_ms > 0 && total.median_ms > 0)) return g_strdup("");
    double ratio = clear_ratio(total, host);
    GString *text = g_string_new(NULL);
    const char *route = total.estimated ? "The estimated GPU route" : "The GPU route";
    const char *other = total.estimated ? "the host, measured here" : "the host";
    if (isnan(ratio)) {
        g_string_append_printf(text, "%s and %s%s are too close to call.", route, other,
                               total.estimated ? "," : "");
    } else {
        g_string_append_printf(text, "%s %s %s as %s.", route, ratio_verb(ratio),
                               ratio_words(run, ratio).text, other);
    }
    double cold_ms = total.median_ms + stopwatch_of(run, WATCH_STARTUP).median_ms;
    double kernel_ms = stopwatch_of(run, WATCH_KERNEL).median_ms;
    // The kernel alone is worth a word only where it wins and the rest of the route hides that.
    bool hidden_win =
        kernel_ms > 0 && host.median_ms > 1.1 * kernel_ms && total.median_ms > 1.2 * kernel_ms;
    if (isfinite(cold_ms)) {
        g_string_append_printf(text, " With start-up, %s.",
                               ratio_words(run, cold_ms / host.median_ms).text);
    } else if (hidden_win && !verdict_bars_claim(run, WATCH_KERNEL)) {
        g_string_append_printf(text, " Its kernel is %s.",
                               ratio_words(run, kernel_ms / host.median_ms).text);
    }
    return g_string_free(text, false);
}

static char *compare_labels(const Run *run, Column column) {
    int fastest = WATCH_NONE, slowest = WATCH_NONE, count = 0;
    for (int watch = WATCH_LABEL; watch < plan_watch_count(run->plan); watch++) {
        if (verdict_bars_claim(run, watch) || !run_shown_stats(run, column, watch).count) continue;
        double ms = run_shown_ms(run, column, watch);
        if (count == 0 || ms < run_shown_ms(run, column, fastest)) fastest = watch;
        if (count == 0 || ms >= run_shown_ms(run, column, slowest)) slowest = watch;
        count++;
    }
    if (count < 2) return g_strdup("");
    const char *fast = plan_watch_title(run->plan, fastest);
    const char *slow = plan_watch_title(run->plan, slowest);
    double ratio =
        clear_ratio(run_shown_stats(run, column, slowest), run_shown_stats(run, column, fastest));
    if (isnan(ratio) && count > 2)
        return g_strdup_printf("The %d labels are too close to call.", count);
    if (isnan(ratio))
        return g_strdup_printf("\"%s\" and \"%s\" are too close to call.",
                               plan_watch_title(run->plan, MIN(fastest, slowest)),
                               plan_watch_title(run->plan, MAX(fastest, slowest)));
    return g_strdup_printf(count == 2 ? "\"%s\" takes %s as \"%s\"."
                                      : "The slowest, \"%s\", takes %s as the fastest, \"%s\".",
                           slow, ratio_words(run, ratio).text, fast);
}

char *comparison_of_labels(const Run *run) {
    int other = WATCH_NONE;
    if (!unfair_launch_find(run, &other)) return compare_labels(run, COLUMN_STOPWATCH);
    g_autofree char *text = compare_labels(run, COLUMN_BUSY);
    if (!*text) return g_steal_pointer(&text);
    *text = g_ascii_tolower(*text);
    return g_strconcat("By busy time, ", text, NULL);
}

char *comparison_summary(const Run *run) {
    g_autofree char *labels = comparison_of_labels(run), *host = comparison_with_host(run);
    return g_strstrip(g_strjoin(" ", labels, host, NULL));
}

// The one knob in which they differ, if the toggles agree; otherwise -1.
static int only_changed_knob(const Settings *a, const Settings *b) {
    for (int i = 0; i < a->knob_count; i++) {
        g_autoptr(Settings) reverted =
            settings_with(a, a->knobs[i].name, settings_get(b, a->knobs[i].name));
        if (!settings_equal(a, b) && settings_equal(reverted, b)) return i;
    }
    return -1;
}

char *comparison_of_variants(const Run *run, const Run *other) {
    if (!run_comparable(run, other) || run->origin != other->origin) return g_strdup("");
    int knob = only_changed_knob(run->settings, other->settings);
    // Another size is another job, so neither is faster.
    if (knob < 0 || g_str_equal(run->settings->knobs[knob].name, "size")) return g_strdup("");
    int watch = comparison_watch((const Run *[]){run, other}, 2);
    if (watch == WATCH_HOST || verdict_bars_claim(run, watch) || verdict_bars_claim(other, watch))
        return g_strdup("");
    KnobSetting own = run->settings->knobs[knob];
    Figure now = choice_show(own.value), was = choice_show(other->settings->knobs[knob].value);
    const char *bar = plan_watch_title(run->plan, watch);
    double ratio = clear_ratio(stopwatch_of(run, watch), stopwatch_of(other, watch));
    if (isnan(ratio))
        return g_strdup_printf("With %s %s the %s takes about as long as with %s.", own.name,
                               now.text, bar, was.text);
    return g_strdup_printf("With %s %s the %s %s %s as with %s.", own.name, now.text, bar,
                           ratio_verb(ratio), ratio_words(run, ratio).text, was.text);
}

char *comparison_of_runs(const Run *run, const Run *baseline, int watch) {
    const char *objection = verdict_bars_claim(run, watch);
    if (objection) return g_strdup(objection);
    if (run == baseline) return g_strdup("baseline");
    if (!run_comparable(run, baseline) || verdict_bars_claim(baseline, watch)) return g_strdup("");
    double ratio = clear_ratio(stopwatch_of(run, watch), stopwatch_of(baseline, watch));
    return g_strdup(isnan(ratio) ? "too close to call" : ratio_words(run, ratio).text);
}

static double transferred_bytes(const Plan *plan) {
    double bytes = 0;
    FOR_EACH_OP (op, plan->program) {
        if (op_traits(op->kind)->transfers) bytes += (double)op_copy_bytes(plan, op);
    }
    return bytes;
}

int comparison_watch(const Run *const *runs, guint count) {
    const Run *first = NULL;
    for (guint i = 0; i < count; i++) {
        const Run *run = runs[i];
        if (!run) continue;
        if (run->source == SOURCE_CPU && !run_is_estimated(run)) return WATCH_HOST;
        if (!first) first = run;
        // With streams the kernel has no stopwatch of its own.
        if (transferred_bytes(run->plan) != transferred_bytes(first->plan) ||
            json_array_size(run->plan->streams) || !bars_has(run, WATCH_KERNEL))
            return WATCH_TOTAL;
    }
    return WATCH_KERNEL;
}
