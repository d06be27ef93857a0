#include "course/claim.h"

#include "explain/findings/findings.h"
#include "explain/result.h"
#include "explain/verdict.h"
#include "script/placeholder.h"

#include <math.h>
#include <string.h>

bool claim_needs_before(const Step *step) {
    return step->before >= 0 &&
           (step->has_claim || step->has_answer || strstr(step->text, "before."));
}

json_t *claim_values(const Evidence *evidence) {
    json_t *values = result_for_script(evidence->run);
    if (evidence->sweep) json_object_set_new(values, "sweep", sweep_json(evidence->sweep));
    if (evidence->before)
        json_object_set_new(values, "before", result_for_script(evidence->before));
    return values;
}

char *claim_text(const Evidence *evidence, char **problem) {
    g_autoptr(json_t) values = claim_values(evidence);
    return placeholder_fill(evidence->step->text, values, NULL, problem);
}

char *claim_text_so_far(const Evidence *evidence) {
    g_autoptr(json_t) values = claim_values(evidence);
    return placeholder_fill(evidence->step->text, values, "…", NULL);
}

char *claim_fill(const Evidence *evidence, const char *text) {
    g_autoptr(json_t) values = claim_values(evidence);
    return placeholder_fill(text, values, NULL, NULL);
}

char *claim_fill_untimed(const Step *step, const Run *run, const char *text) {
    g_autoptr(json_t) known = run_has_data(run) ? result_heading(run) : json_object();
    json_object_set_new(known, "settings", settings_to_json(step->settings, NULL));
    return placeholder_fill(text, known, "…", NULL);
}

static json_t *untimed_findings(void) {
    json_t *ids = json_object();
    for (const FindingKind *kind = NULL; (kind = findings_next_kind(kind));)
        json_put_flag(ids, kind->id, kind->untimed || kind->tier == TIER_RESULT);
    return ids;
}

static json_t *judge(const Evidence *evidence, const char *field, const json_t *values,
                     GError **error) {
    int number = (int)(evidence->step - evidence->experiment->steps) + 1;
    json_t *untimed = evidence->run->source == SOURCE_CPU ? untimed_findings() : NULL;
    g_autoptr(json_t) request = json_pack("{s:i, s:s, s:O, s:o*}", "step", number, "field", field,
                                          "m", values, "untimed", untimed);
    return experiment_ask(evidence->experiment, "judge", request, error);
}

static bool is_disturbed(const Run *run) {
    return run && run->times.others > 0;
}

static bool any_disturbed(const Evidence *evidence) {
    bool disturbed = is_disturbed(evidence->run) || is_disturbed(evidence->before);
    for (guint i = 0; evidence->sweep && i < evidence->sweep->runs->len; i++)
        disturbed |= is_disturbed(sweep_run(evidence->sweep, i));
    return disturbed;
}

static ClaimState conclude(ClaimState state, char **why, const char *text) {
    *why = g_strdup(text);
    return state;
}

static bool has_output_to_check(const Plan *plan) {
    bool any = false;
    for (int i = 0; i < plan->buffer_count; i++) any |= buffer_goes_out(&plan->buffers[i]);
    return any && !plan->launches_off;
}

ClaimState claim_result(const Step *step, const Run *run, char **why) {
    const char *result = result_name(verdict_of(run)), *meant = step->result ? step->result : "ok";
    if (g_str_equal(result, meant)) return CLAIM_HOLDS;
    g_autofree char *reason = verdict_reason(run);
    if (verdict_of(run) == RESULT_UNCHECKED) {
        if (!step->result && !has_output_to_check(run->plan)) return CLAIM_NONE;
        // Either the step never said, or it is this machine that cannot tell.
        if (!step->result || run->check.skipped) return conclude(CLAIM_SKIPPED, why, reason);
    }
    *why = g_strdup_printf("the result is %s, not %s. %s", result, meant, reason);
    return CLAIM_FAILS;
}

static ClaimState test_function(const Evidence *evidence, const char *field, const json_t *values,
                                char **why) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) reply = judge(evidence, field, values, &error);
    if (json_flag(reply, "holds")) return CLAIM_HOLDS;
    if (json_flag(reply, "needs_times")) return conclude(CLAIM_SKIPPED, why, "it needs GPU times");
    if (any_disturbed(evidence))
        return conclude(CLAIM_SKIPPED, why, "another program was using the GPU");
    if (error && evidence->run->times.untraced)
        return conclude(CLAIM_SKIPPED, why, "it needs CUPTI");
    if (error && evidence->run->source != SOURCE_CPU &&
        isnan(device_memory_gbs(&evidence->run->device)))
        return conclude(CLAIM_SKIPPED, why, "this GPU has no rating for its memory");
    if (error) return conclude(CLAIM_BROKEN, why, error->message);
    return conclude(CLAIM_FAILS, why,
                    evidence->run->source == SOURCE_CPU ? "its claim does not hold"
                                                        : "its claim does not hold on this GPU");
}

ClaimState claim_expectation_on(const Evidence *evidence, const json_t *values, char **why) {
    if (!evidence->step->has_claim) return CLAIM_NONE;
    if (evidence->run->check.skipped) return conclude(CLAIM_SKIPPED, why, "the kernel needs a GPU");
    if (evidence->step->card && evidence->run->source != SOURCE_CPU) {
        g_autoptr(json_t) reply = judge(evidence, "card", values, NULL);
        if (reply && !json_flag(reply, "holds")) {
            *why = g_strdup_printf("it holds on %s, and this is not one", evidence->step->card);
            return CLAIM_SKIPPED;
        }
    }
    return test_function(evidence, "expect", values, why);
}

ClaimState claim_expectation(const Evidence *evidence, char **why) {
    g_autoptr(json_t) values = claim_values(evidence);
    return claim_expectation_on(evidence, values, why);
}

ClaimState claim_test(const Evidence *evidence, char **why) {
    if (claim_result(evidence->step, evidence->run, why) == CLAIM_FAILS) return CLAIM_FAILS;
    g_clear_pointer(why, g_free);
    return claim_expectation(evidence, why);
}

int claim_answer(const Evidence *evidence, GError **error) {
    if (!evidence->step->has_answer || any_disturbed(evidence)) return 0;
    g_autoptr(json_t) values = claim_values(evidence);
    g_autoptr(json_t) reply = judge(evidence, "answer", values, error);
    return json_int(reply, "choice");
}

ClaimState claim_goal(const Evidence *evidence, const Run *attempt, char **why) {
    if (!evidence->step->has_goal) return CLAIM_NONE;
    // A goal is never met by a kernel that has become wrong, or by leaving it out.
    if (verdict_of(attempt) > RESULT_UNCHECKED || attempt->plan->launches_off)
        return conclude(CLAIM_FAILS, why, "the result must be right");
    Evidence own = {evidence->experiment, evidence->step, attempt, evidence->run};
    // Times from another source must not be set beside this run's.
    if (!run_comparable(attempt, evidence->run) && attempt->source != SOURCE_CPU) own.before = NULL;
    g_autoptr(json_t) values = claim_values(&own);
    return test_function(&own, "goal", values, why);
}
