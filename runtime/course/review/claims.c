#include "course/review/claims.h"

#include "explain/findings/findings.h"
#include "explain/verdict.h"

#include <math.h>

// A claim of two or three comparisons fails within a few scrambles. This many leave no doubt.
enum { SCRAMBLES = 48 };

static json_t *scrambled_findings(GRand *random) {
    json_t *found = json_object();
    for (const FindingKind *kind = NULL; (kind = findings_next_kind(kind));)
        json_put_flag(found, kind->id, g_rand_boolean(random));
    return found;
}

// A copy that some other program might have given. The settings stay, since the step fixes them.
static json_t *scrambled(GRand *random, json_t *value, const char *name) {
    if (g_str_equal(name, "settings")) return json_incref(value);
    if (g_str_equal(name, "found")) return scrambled_findings(random);
    if (json_is_string(value) && g_rand_boolean(random)) return json_string("");
    if (json_is_boolean(value)) return json_boolean(g_rand_boolean(random));
    // A count may well be zero, where a time never is.
    if (json_is_integer(value) && g_rand_int_range(random, 0, 4) == 0) return json_integer(0);
    if (json_is_number(value)) {
        double number = json_number_value(value) == 0 ? 1 : json_number_value(value);
        return json_measured(number * pow(10, g_rand_double_range(random, -4, 4)));
    }
    json_t *copy = json_copy(value), *member;
    const char *key;
    size_t index;
    json_object_foreach (value, key, member)
        json_object_set_new(copy, key, scrambled(random, member, key));
    json_array_foreach (value, index, member)
        json_array_set_new(copy, index, scrambled(random, member, ""));
    return copy;
}

void review_idle_claim(Review *review) {
    g_autoptr(json_t) values = claim_values(review->evidence);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < SCRAMBLES; i++) {
        g_autoptr(json_t) other = scrambled(random, values, "");
        g_autofree char *why = NULL;
        if (claim_expectation_on(review->evidence, other, &why) != CLAIM_HOLDS) return;
    }
    review_remark(review, "its expect holds whatever is measured, so it tests nothing");
}

// The evidence with pinned copies, as far as the finder has it. A recording may lack a sweep's
// small sizes, which decide nothing here.
static bool study_pinned(const Review *review, Evidence *pinned, Sweep **sweep) {
    const Evidence *usual = review->evidence;
    g_autoptr(Settings) settings = settings_flipped(usual->step->settings, TOGGLE_PINNED);
    *pinned = *usual;
    pinned->run = review_run(review, settings);
    if (!pinned->run || !usual->sweep) return pinned->run != NULL;
    pinned->sweep = *sweep = study_sweep(usual->sweep->knob, settings, review->find, review->data);
    return sweep_run(*sweep, (*sweep)->runs->len - 1) != NULL;
}

void review_never(Review *review) {
    const Plan *plan = review->evidence->run->plan;
    bool pages = !plan->pinned &&
                 (ops_find(plan->program, OP_COPY_IN) || ops_find(plan->program, OP_COPY_OUT));
    if (!pages || !review_says(review, "\\b(never|always|however|no matter|at any size)\\b") ||
        review_says(review, "\\b(pinn|pageable)"))
        return;
    g_autoptr(Sweep) sweep = NULL;
    g_autofree char *why = NULL;
    Evidence pinned;
    if (study_pinned(review, &pinned, &sweep) && claim_expectation(&pinned, &why) == CLAIM_FAILS)
        review_remark(review, "the text speaks as if of every case, but its claim fails with "
                              "pinned copies");
}

// The fastest value of a knob whose values are words, if it clearly beats this step's own.
static void look_for_better(Review *review, const Knob *knob) {
    const Run *own = review->evidence->run, *best = own;
    for (int i = 0; i < knob->value_count && knob->values[i].kind == CHOICE_WORD; i++) {
        g_autoptr(Settings) settings = settings_with(own->settings, knob->name, knob->values[i]);
        const Run *run = review_run(review, settings);
        if (!run || verdict_bars_claim(run, WATCH_KERNEL)) continue;
        if (run_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL) <
            run_ms(best, COLUMN_STOPWATCH, WATCH_KERNEL))
            best = run;
    }
    double own_ms = run_ms(own, COLUMN_STOPWATCH, WATCH_KERNEL);
    double best_ms = run_ms(best, COLUMN_STOPWATCH, WATCH_KERNEL);
    if (best_ms < 0.95 * own_ms)
        review_remark(review, "the text calls %s the best possible, but %s %s takes %s",
                      units_time(own_ms).text, knob->name,
                      choice_show(settings_get(best->settings, knob->name)).text,
                      units_time(best_ms).text);
}

void review_best(Review *review) {
    const Experiment *experiment = review->evidence->experiment;
    if (!review_says(review,
                     "(best|fastest) possible|\\bno(thing| \\w+) can (do (much )?better|beat)"))
        return;
    for (int i = 0; i < experiment->knob_count; i++) look_for_better(review, &experiment->knobs[i]);
}
