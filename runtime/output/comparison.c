#include "output/comparison.h"

#include "explain/result.h"

#include <math.h>

static json_t *side_json(const Run *run, const char *name) {
    json_t *json = result_json(run);
    json_object_set_new(json, "name", json_from_bytes(name, -1));
    return json;
}

static json_t *outputs_json(Agreement agreement) {
    json_t *same = json_boolean(agreement_is_same(agreement));
    if (agreement.kind == AGREEMENT_UNKNOWN) same = json_null();
    return json_pack("{s:o, s:s, s:s*, s:s*}", "same", same, "agreement", agreement_name(agreement),
                     "reason", agreement.why, "buffer", agreement.buffer);
}

static json_t *times_json(const Change *change) {
    bool has_times = change->now.count > 0;
    return json_pack("{s:o, s:o, s:o}", "a_ms",
                     json_measured(has_times ? change->was.median_ms : NAN), "b_ms",
                     json_measured(has_times ? change->now.median_ms : NAN), "speed_up",
                     json_measured(change->speed_up));
}

json_t *comparison_json(const Change *change, const char *a_name, const char *b_name) {
    g_autofree char *summary = change_sentence(change, COMPARISON_SUBJECT);
    int watch = change->watch;
    const char *bar =
        watch_is_label(watch) ? plan_watch_title(change->after->plan, watch) : watch_key(watch);
    json_t *json = json_pack("{s:i, s:s, s:s, s:o, s:s}", "format", RESULT_FORMAT, "summary",
                             summary, "change", change_name(change->kind), "outputs",
                             outputs_json(change->agreement), "compared", bar);
    // An estimate never stands in a measurement's member.
    json_object_set_new(json, "measured", change->now.estimated ? json_null() : times_json(change));
    if (change->now.estimated) {
        json_t *estimate = times_json(change);
        json_put_text(estimate, "card", run_estimate_card(change->after));
        json_object_set_new(json, "estimate", estimate);
    }
    json_object_set_new(json, "a", side_json(change->before, a_name));
    json_object_set_new(json, "b", side_json(change->after, b_name));
    return json;
}
