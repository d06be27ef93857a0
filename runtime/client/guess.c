#include "client/guess.h"

#include "script/draft.h"
#include "worker/compile/probe.h"

void guess_learn(Guess *guess, json_t *build, json_t *report) {
    json_replace(&guess->build, json_incref(build));
    json_replace(&guess->report, json_incref(report));
}

Plan *guess_plan(const Guess *guess, Experiment *experiment, const json_t *draft,
                 const Settings *settings) {
    if (!guess->build) return NULL;
    g_autofree char *last = probe_key(guess->build);
    g_autofree char *next = probe_key(json_object_get(draft, "build"));
    if (!g_str_equal(last, next)) return NULL;
    // The true plan is made from this draft later, and must find it untouched.
    g_autoptr(json_t) copy = json_deep_copy(draft);
    g_autoptr(Report) report = report_parse(guess->report, NULL);
    return report ? draft_to_plan(experiment, copy, settings, report, NULL) : NULL;
}

void guess_clear(Guess *guess) {
    guess_learn(guess, NULL, NULL);
}
