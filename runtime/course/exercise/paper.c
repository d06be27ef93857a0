#include "course/exercise/paper.h"

#include "script/draft.h"

struct Paper {
    const Exercise *exercise;
    Experiment *experiment; // Held, so that no later one can have its address.
    GHashTable *plans;      // By test.
    json_t *reports;        // By the digest of the build.
};

Paper *paper_new(const Exercise *exercise) {
    Paper *paper = g_new(Paper, 1);
    *paper =
        (Paper){exercise, experiment_ref(exercise->experiment),
                g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)plan_free), json_object()};
    return paper;
}

void paper_free(Paper *paper) {
    if (!paper) return;
    g_hash_table_unref(paper->plans);
    json_decref(paper->reports);
    experiment_unref(paper->experiment);
    g_free(paper);
}

bool paper_is_for(const Paper *paper, const Exercise *exercise) {
    return paper && paper->exercise == exercise && paper->experiment == exercise->experiment;
}

static bool can_be_judged(const Plan *plan, const Test *test, GError **error) {
    bool expects = false;
    for (int i = 0; i < plan->buffer_count; i++) expects |= plan_expects(plan, i);
    if (plan->launches_off || !ops_find(plan->program, OP_LAUNCH))
        return error_at(error, plan->script, test->line, "this test launches no kernel");
    return expects || error_at(error, plan->script, test->line,
                               "this test has no right answer to compare with; give the script a "
                               "host function, a gpu.reference call or a want");
}

const Plan *paper_plan(Paper *paper, const Test *test, json_t **build, GError **error) {
    const Plan *known = g_hash_table_lookup(paper->plans, test);
    g_autoptr(json_t) draft = known ? NULL : draft_new(paper->experiment, test->settings, error);
    if (!draft) return known;
    g_autofree char *key = json_digest(json_object_get(draft, "build"));
    if (!json_object_get(paper->reports, key)) {
        *build = json_incref(json_object_get(draft, "build"));
        return NULL;
    }
    g_autoptr(Report) report = report_parse(json_object_get(paper->reports, key), error);
    g_autoptr(Plan) plan =
        report ? draft_to_plan(paper->experiment, draft, test->settings, report, error) : NULL;
    if (!plan || !can_be_judged(plan, test, error)) return NULL;
    g_hash_table_insert(paper->plans, (Test *)test, plan);
    return g_steal_pointer(&plan);
}

void paper_add_report(Paper *paper, const json_t *build, json_t *report) {
    g_autofree char *key = json_digest(build);
    json_object_set_new(paper->reports, key, json_pack("O?", report));
}

bool paper_is_public(const Paper *paper, const Test *test) {
    if (!test->hidden) return true;
    const Plan *plan = g_hash_table_lookup(paper->plans, test);
    g_autoptr(json_t) usual = draft_new(paper->experiment, paper->experiment->defaults, NULL);
    return json_equal(plan->build, json_object_get(usual, "build"));
}
