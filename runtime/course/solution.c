#include "course/solution.h"

static ClaimState conclude(ClaimState state, char **why, const char *text) {
    g_free(*why);
    *why = g_strdup(text);
    return state;
}

static ClaimState test_attempt(const Evidence *evidence, const Run *attempt, char **why) {
    if (attempt->error) {
        bool unable = attempt->error->code == ERROR_UNAVAILABLE;
        return conclude(unable ? CLAIM_SKIPPED : CLAIM_BROKEN, why, attempt->error->message);
    }
    ClaimState state = claim_goal(evidence, attempt, why);
    if (state != CLAIM_FAILS) return state;
    return conclude(state, why, "its solution does not meet its goal");
}

// The script with the first place that holds the edit's old text changed. The step's own mention of
// that text comes after the source's.
static Experiment *open_edited(const Evidence *evidence, GError **error) {
    const Experiment *experiment = evidence->experiment;
    const Step *step = evidence->step;
    g_autoptr(GString) text = g_string_new(experiment->text);
    if (g_string_replace(text, step->edit_from, step->edit_to, 1) == 1)
        return experiment_open_text(experiment->path, text->str, error);
    error_at(error, experiment->path, step->line, "the script does not hold the text to edit");
    return NULL;
}

// No recording has an edited kernel, so without a GPU the simulator judges it.
static ClaimState test_edit(Bench *bench, const Evidence *evidence, char **why) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) edited = open_edited(evidence, &error);
    if (!edited) return conclude(CLAIM_BROKEN, why, error->message);
    Source source = bench->source == SOURCE_GPU ? SOURCE_GPU : SOURCE_CPU;
    g_autoptr(Run) run =
        dispatcher_run(bench->dispatcher, edited, evidence->step->solution, source, GOAL_MEASURE);
    return test_attempt(evidence, run, why);
}

ClaimState solution_test(Bench *bench, const Evidence *evidence, char **why) {
    const Step *step = evidence->step;
    ClaimState state = claim_goal(evidence, evidence->run, why);
    if (state == CLAIM_HOLDS)
        return conclude(CLAIM_FAILS, why, "its goal is met before anything is changed");
    if (state != CLAIM_FAILS) return state;
    if (!step->solution) return conclude(CLAIM_SKIPPED, why, "its goal has no solution to try");
    g_clear_pointer(why, g_free);
    if (step->edit_from) return test_edit(bench, evidence, why);
    return test_attempt(evidence, bench_find(step->solution, bench), why);
}
