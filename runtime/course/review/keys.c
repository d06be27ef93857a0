#include "course/review/keys.h"

#include "course/coverage.h"
#include "explain/bars.h"
#include "explain/verdict.h"

#include <math.h>

// 0 for a bar that the run lacks.
static double length_ms(const Run *run, int watch) {
    Bar bar = bars_one(run, watch);
    return fmax(bar_ms(&bar), 0);
}

// The verdict changes, or a bar that is long enough to see moves by a quarter.
static bool differs_visibly(const Step *step, const Run *run, const Run *other) {
    if ((verdict_of(run) > RESULT_UNCHECKED) != (verdict_of(other) > RESULT_UNCHECKED)) return true;
    double scale_ms = fmax(length_ms(run, WATCH_TOTAL), length_ms(other, WATCH_TOTAL));
    if (!step->focus[0]) scale_ms = fmax(scale_ms, length_ms(run, WATCH_HOST));
    double visible_ms = scale_ms / 20;
    int watches = MIN(plan_watch_count(run->plan), plan_watch_count(other->plan));
    for (int watch = 0; watch < watches; watch++) {
        double longer = fmax(length_ms(run, watch), length_ms(other, watch));
        double shorter = fmin(length_ms(run, watch), length_ms(other, watch));
        if (longer > visible_ms && longer > 1.25 * shorter) return true;
    }
    return false;
}

void review_idle_keys(Review *review) {
    const Run *run = review->evidence->run;
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) {
        // The key's own case matters, since P is another key than p.
        g_autofree char *hint = g_strdup_printf("\\b(press|then) (?-i)%c\\b", toggles[id].key);
        if (!review_says(review, hint)) continue;
        g_autoptr(Settings) flipped = settings_flipped(run->settings, id);
        const Run *other = review_run(review, flipped);
        if (other && !differs_visibly(review->evidence->step, run, other))
            review_remark(review, "the text says to press %c, which moves no bar by a quarter",
                          toggles[id].key);
    }
}

void review_dead_ends(Review *review) {
    const Evidence *evidence = review->evidence;
    if (evidence->run->source != SOURCE_RECORDING) return;
    g_autoptr(GPtrArray) near = coverage_neighbours(evidence->experiment, evidence->step->settings);
    g_autofree char *first = NULL;
    int missing = 0;
    for (guint i = 0; i < near->len; i++) {
        if (review_run(review, near->pdata[i])) continue;
        if (missing++ == 0) first = settings_describe(near->pdata[i], evidence->step->settings);
    }
    if (missing)
        review_remark(review, "%d of the keys lead to settings that are not recorded, such as %s",
                      missing, first);
}
