#include "explain/change.h"

#include "explain/bars.h"
#include "explain/verdict.h"
#include "model/plan/waits.h"

#include <math.h>

// Two measurements are minutes apart, and times drift by more than one measurement's spread shows.
// So a ratio must reach one of these.
static const double LEAST_WITH_BUSY = 1.05; // Where the busy time moved the same way.
static const double LEAST_FOR_ROUTE = 1.15;
static const double LEAST_ALONE = 1.25;
static const double DRIFT_MS = 0.002; // Of a launch and its wait.
enum { FEW_SAMPLES = 3 };

const char *change_name(ChangeOutcome kind) {
    static const char *const names[] = {
        "faster",       "slower",    "too-close", "spoilt",     "was-spoilt",
        "other-source", "other-job", "unproven",  "not-waited", "untimed",
    };
    return names[kind];
}

// A program as it was written seldom waits after each launch, and its bars are not its stopwatches.
static bool goes_by_busy(const Run *run, int watch) {
    if (!run_shown_stats(run, COLUMN_STOPWATCH, watch).count) return true;
    return run->capture.as_written && watch != WATCH_TOTAL;
}

Stats change_stats(const Run *run, int watch) {
    return run_shown_stats(run, goes_by_busy(run, watch) ? COLUMN_BUSY : COLUMN_STOPWATCH, watch);
}

int change_same_bar(const Run *run, const Run *other, int watch) {
    if (!watch_is_label(watch)) return watch;
    const char *title = plan_watch_title(other->plan, watch);
    for (int own = WATCH_LABEL; own < plan_watch_count(run->plan); own++) {
        if (g_str_equal(plan_watch_title(run->plan, own), title)) return own;
    }
    return WATCH_NONE;
}

Figure change_time(Stats stats) {
    return stats.estimated ? units_estimate(stats.median_ms) : units_time(stats.median_ms);
}

// ---- The judgement ----

// One bar of both runs.
typedef struct {
    int watch;
    Stats was, now;
    bool unwaited;
    double speed_up; // NaN where the two cannot be told apart.
} BarPair;

static bool is_apart(Stats was, Stats now, double least) {
    double ratio = was.median_ms / now.median_ms;
    if (!isfinite(ratio) || ratio <= 0 || fabs(log(ratio)) < log(least)) return false;
    if (!now.estimated) return !stats_overlap(was, now);
    // Two estimates share much of their error, so it is enough that neither is in the other's
    // range.
    bool now_within = now.median_ms >= was.low_ms && now.median_ms <= was.high_ms;
    bool was_within = was.median_ms >= now.low_ms && was.median_ms <= now.high_ms;
    return !now_within && !was_within;
}

static bool is_clear(const BarPair *pair, Stats was_busy, Stats now_busy) {
    Stats was = pair->was, now = pair->now;
    bool faster = now.median_ms < was.median_ms;
    if (now.estimated || MIN(was.count, now.count) < FEW_SAMPLES)
        return is_apart(was, now, LEAST_ALONE);
    bool busy_agrees = is_apart(was_busy, now_busy, LEAST_WITH_BUSY) &&
                       faster == (now_busy.median_ms < was_busy.median_ms);
    if (busy_agrees && pair->watch != WATCH_TOTAL) return is_apart(was, now, LEAST_WITH_BUSY);
    if (fabs(was.median_ms - now.median_ms) < DRIFT_MS) return false;
    return is_apart(was, now, pair->watch == WATCH_TOTAL ? LEAST_FOR_ROUTE : LEAST_ALONE);
}

static bool misses_work(const Run *run, int watch) {
    return plan_unwaited(run->plan, watch) || plan_backlog(run->plan, watch);
}

// Its times have a count of 0 unless both runs have the bar.
static BarPair pair_of(const Run *before, const Run *after, int watch) {
    BarPair pair = {watch, .speed_up = NAN};
    int earlier = change_same_bar(before, after, watch);
    if (earlier == WATCH_NONE || !bars_has(before, earlier) || !bars_has(after, watch)) return pair;
    bool by_busy = goes_by_busy(before, earlier) || goes_by_busy(after, watch);
    Column column = by_busy ? COLUMN_BUSY : COLUMN_STOPWATCH;
    Stats was = run_shown_stats(before, column, earlier),
          now = run_shown_stats(after, column, watch);
    if (!was.count || !now.count || was.estimated != now.estimated) return pair;
    pair.was = was;
    pair.now = now;
    pair.unwaited = !by_busy && (misses_work(before, earlier) || misses_work(after, watch));
    if (!pair.unwaited && is_clear(&pair, run_shown_stats(before, COLUMN_BUSY, earlier),
                                   run_shown_stats(after, COLUMN_BUSY, watch)))
        pair.speed_up = was.median_ms / now.median_ms;
    return pair;
}

// The one label that changed, or else all the kernels together.
static BarPair kernel_pair(const Run *before, const Run *after) {
    BarPair all = pair_of(before, after, WATCH_KERNEL), changed = all;
    int count = 0;
    for (int watch = WATCH_LABEL; watch < plan_watch_count(after->plan); watch++) {
        BarPair label = pair_of(before, after, watch);
        if (isnan(label.speed_up)) continue;
        changed = label;
        count++;
    }
    if (count != 1) return all;
    bool opposed = !isnan(all.speed_up) && (all.speed_up > 1) != (changed.speed_up > 1);
    return opposed ? all : changed;
}

// The route speaks where the kernels have nothing to say, or where it goes against them.
static BarPair telling_pair(const Run *before, const Run *after) {
    BarPair kernel = kernel_pair(before, after), route = pair_of(before, after, WATCH_TOTAL);
    if (!kernel.now.count) return route;
    if (isnan(route.speed_up)) return kernel;
    if (isnan(kernel.speed_up)) return route;
    return (kernel.speed_up > 1) == (route.speed_up > 1) ? kernel : route;
}

static gint64 input_bytes(const Plan *plan) {
    gint64 bytes = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (buffer_comes_in(&plan->buffers[i])) bytes += buffer_bytes(&plan->buffers[i]);
    }
    return bytes;
}

static bool is_other_job(const Change *change) {
    Choice was = settings_get(change->before->settings, "size");
    Choice now = settings_get(change->after->settings, "size");
    if (was.kind != CHOICE_NONE && now.kind != CHOICE_NONE && !choice_equal(was, now)) return true;
    return !agreement_is_same(change->agreement) &&
           input_bytes(change->before->plan) != input_bytes(change->after->plan);
}

static bool are_both_right(const Change *change) {
    return verdict_of(change->before) == RESULT_OK && verdict_of(change->after) == RESULT_OK;
}

static ChangeOutcome kind_of(const Change *change, const BarPair *pair) {
    if (verdict_of(change->after) > RESULT_UNCHECKED) return CHANGE_SPOILT;
    if (verdict_of(change->before) > RESULT_UNCHECKED) return CHANGE_WAS_SPOILT;
    if (!run_comparable(change->before, change->after)) return CHANGE_APART;
    if (is_other_job(change)) return CHANGE_OTHER_JOB;
    if (!agreement_is_same(change->agreement) && !are_both_right(change)) return CHANGE_UNPROVEN;
    bool launches = !change->before->plan->launches_off && !change->after->plan->launches_off;
    if (!pair->now.count || !launches) return CHANGE_UNTIMED;
    if (pair->unwaited) return CHANGE_UNWAITED;
    if (isnan(pair->speed_up)) return CHANGE_TOO_CLOSE;
    return pair->speed_up > 1 ? CHANGE_FASTER : CHANGE_SLOWER;
}

Change change_of(const Run *before, const Run *after) {
    BarPair pair = {WATCH_KERNEL, .speed_up = NAN};
    if (run_comparable(before, after)) pair = telling_pair(before, after);
    Change change = {before,
                     after,
                     .agreement = agreement_of(before, after),
                     .watch = pair.watch,
                     .was = pair.was,
                     .now = pair.now};
    change.kind = kind_of(&change, &pair);
    change.speed_up = change.kind <= CHANGE_SLOWER ? pair.speed_up : NAN;
    return change;
}

// ---- The words ----

// NULL unless the kernels' bar is one kernel's launches and nothing else.
static const char *only_kernel(const Plan *plan) {
    const char *name = NULL;
    FOR_EACH_OP (op, plan->program) {
        if (!op_counts_towards(op, WATCH_KERNEL)) continue;
        if (op->kind != OP_LAUNCH || (name && !g_str_equal(name, op->name))) return NULL;
        name = op->name;
    }
    return name;
}

static char *bar_words(const Change *change) {
    const Plan *plan = change->after->plan;
    if (change->watch == WATCH_TOTAL) return g_strdup("the GPU route");
    if (change->watch != WATCH_KERNEL)
        return g_strdup_printf("\"%s\"", plan_watch_title(plan, change->watch));
    const char *was = only_kernel(change->before->plan), *now = only_kernel(plan);
    if (!was || !now) return g_strdup("the kernel phase");
    return g_strdup(g_str_equal(was, now) ? now : "the kernel");
}

static Figure ratio_figure(const Change *change) {
    double ratio = fmax(change->speed_up, 1 / change->speed_up);
    if (!change->now.estimated || ratio < 3) return units_ratio(ratio);
    // An estimate has no claim to a second digit.
    double unit = pow(10, floor(log10(ratio / 2)));
    Figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%s×",
               units_count((gint64)(round(ratio / unit) * unit)).text);
    return figure;
}

static const char *ratio_tail(const Change *change) {
    return change->kind == CHANGE_FASTER ? "as fast" : "as long";
}

// It follows a comma, and ends the sentence.
static char *output_words(const Change *change) {
    Agreement agreement = change->agreement;
    switch (agreement.kind) {
    case AGREEMENT_EXACT: return g_strdup("and its output is the same");
    case AGREEMENT_CLOSE: return g_strdup("and its output is the same within tolerance");
    case AGREEMENT_PRINTED: return g_strdup("and it prints the same results");
    case AGREEMENT_DIFFERENT:
        return g_strdup(are_both_right(change) ? "and both are right, though their outputs differ"
                                               : "and its output differs");
    case AGREEMENT_UNKNOWN: break;
    }
    if (are_both_right(change)) return g_strdup("and both results are right");
    return g_strdup_printf("and whether its output is the same is not known: %s", agreement.why);
}

// " (150 µs, was 830 µs)", or nothing.
static char *times_words(const Change *change) {
    if (!change->now.count) return g_strdup("");
    return g_strdup_printf(" (%s, was %s)", change_time(change->now).text,
                           change_time(change->was).text);
}

static char *unproven_sentence(const Change *change, const char *who) {
    g_autofree char *times = times_words(change);
    const char *buffer = change->agreement.buffer;
    if (change->agreement.kind == AGREEMENT_DIFFERENT)
        return g_strdup_printf("%s changes the output%s%s, so no speed-up is claimed%s.", who,
                               buffer ? " in " : "", buffer ? buffer : "", times);
    return g_strdup_printf(
        "%s gives output that is not known to be the same, since %s; no speed-up is claimed%s.",
        who, change->agreement.why, times);
}

static char *ratio_sentence(const Change *change, const char *who) {
    g_autofree char *bar = bar_words(change), *output = output_words(change);
    return g_strdup_printf("%s makes %s %s%s%s %s, %s.", who, bar,
                           change->kind == CHANGE_SLOWER ? "take " : "",
                           change->now.estimated ? "about " : "", ratio_figure(change).text,
                           ratio_tail(change), output);
}

static const char *spoilt_words(const Run *run) {
    return verdict_of(run) == RESULT_WRONG ? "gives a wrong result" : "fails";
}

char *change_sentence(const Change *change, const char *who) {
    g_autofree char *bar = bar_words(change), *output = output_words(change);
    g_autofree char *times = times_words(change);
    switch (change->kind) {
    case CHANGE_FASTER:
    case CHANGE_SLOWER: return ratio_sentence(change, who);
    case CHANGE_TOO_CLOSE:
        return g_strdup_printf("%s makes no clear difference to %s%s, %s.", who, bar, times,
                               output);
    case CHANGE_SPOILT:
        return g_strdup_printf("%s %s, so no speed-up is claimed.", who,
                               spoilt_words(change->after));
    case CHANGE_WAS_SPOILT:
        return g_strdup_printf("%s follows a run that %s, so no speed-up is claimed.", who,
                               spoilt_words(change->before));
    case CHANGE_APART:
        return g_strdup_printf("%s has times from another source or card, which are not compared, "
                               "%s.",
                               who, output);
    case CHANGE_OTHER_JOB:
        return g_strdup_printf("%s changes the amount of data, so no speed-up is claimed%s.", who,
                               times);
    case CHANGE_UNPROVEN: return unproven_sentence(change, who);
    case CHANGE_UNWAITED:
        return g_strdup_printf(
            "%s is not timed fairly while a stopwatch does not wait for its work, %s.", who,
            output);
    case CHANGE_UNTIMED: break;
    }
    return g_strdup_printf("%s has no GPU time to compare, %s.", who, output);
}

char *change_brief(const Change *change) {
    bool differs = change->agreement.kind == AGREEMENT_DIFFERENT;
    switch (change->kind) {
    case CHANGE_FASTER:
    case CHANGE_SLOWER:
        return g_strdup_printf("%s%s %s", change->now.estimated ? "≈ " : "",
                               ratio_figure(change).text, ratio_tail(change));
    case CHANGE_TOO_CLOSE: return g_strdup("too close to call");
    case CHANGE_SPOILT: return g_strdup(result_name(verdict_of(change->after)));
    case CHANGE_OTHER_JOB: return g_strdup("other data");
    case CHANGE_UNPROVEN: return g_strdup(differs ? "output differs" : "output not known");
    case CHANGE_UNWAITED: return g_strdup("not waited");
    case CHANGE_UNTIMED: return g_strdup(agreement_is_same(change->agreement) ? "same output" : "");
    case CHANGE_WAS_SPOILT:
    case CHANGE_APART: break;
    }
    return g_strdup("");
}
