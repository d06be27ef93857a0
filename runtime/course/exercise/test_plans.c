#include "course/exercise/test_plans.h"

#include "script/draft.h"

struct TestPlans {
    const Exercise *exercise;
    Experiment *experiment; // Held, so that no later one can have its address.
    GHashTable *by_test;    // By test.
    json_t *reports;        // By the digest of the build.
};

TestPlans *test_plans_new(const Exercise *exercise) {
    TestPlans *plans = g_new(TestPlans, 1);
    *plans = (TestPlans){exercise, experiment_ref(exercise->experiment),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)plan_free),
                         json_object()};
    return plans;
}

void test_plans_free(TestPlans *plans) {
    if (!plans) return;
    g_hash_table_unref(plans->by_test);
    json_decref(plans->reports);
    experiment_unref(plans->experiment);
    g_free(plans);
}

bool test_plans_are_for(const TestPlans *plans, const Exercise *exercise) {
    return plans && plans->exercise == exercise && plans->experiment == exercise->experiment;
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

const Plan *test_plans_get(TestPlans *plans, const Test *test, json_t **build, GError **error) {
    const Plan *known = g_hash_table_lookup(plans->by_test, test);
    g_autoptr(json_t) draft = known ? NULL : draft_new(plans->experiment, test->settings, error);
    if (!draft) return known;
    g_autofree char *key = json_digest(json_object_get(draft, "build"));
    if (!json_object_get(plans->reports, key)) {
        *build = json_incref(json_object_get(draft, "build"));
        return NULL;
    }
    g_autoptr(Report) report = report_parse(json_object_get(plans->reports, key), error);
    g_autoptr(Plan) plan =
        report ? draft_to_plan(plans->experiment, draft, test->settings, report, error) : NULL;
    if (!plan || !can_be_judged(plan, test, error)) return NULL;
    g_hash_table_insert(plans->by_test, (Test *)test, plan);
    return g_steal_pointer(&plan);
}

void test_plans_add_report(TestPlans *plans, const json_t *build, json_t *report) {
    g_autofree char *key = json_digest(build);
    json_object_set_new(plans->reports, key, json_pack("O?", report));
}

bool test_plans_is_public(const TestPlans *plans, const Test *test) {
    if (!test->hidden) return true;
    const Plan *plan = g_hash_table_lookup(plans->by_test, test);
    g_autoptr(json_t) usual = draft_new(plans->experiment, plans->experiment->defaults, NULL);
    g_autoptr(json_t) own = build_as_drafted(plan->build);
    return json_equal(own, json_object_get(usual, "build"));
}
