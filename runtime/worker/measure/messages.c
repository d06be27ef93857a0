#include "worker/measure/messages.h"

#include "base/wire.h"

json_t *open_task(int device) {
    return json_pack("{s:s, s:i}", "op", "open", "device", device);
}

json_t *gpu_facts_to_json(const GpuFacts *facts) {
    return json_pack("{s:o, s:i, s:i, s:s, s:b}", "device", device_to_json(&facts->device), "index",
                     facts->index, "count", facts->count, "bus_id", facts->bus_id, "exclusive",
                     facts->exclusive);
}

GpuFacts gpu_facts_from_json(const json_t *json) {
    GpuFacts facts = {
        .device = device_from_json(json_object_get(json, "device")),
        .index = json_int(json, "index"),
        .count = json_int(json, "count"),
        .exclusive = json_flag(json, "exclusive"),
    };
    g_strlcpy(facts.bus_id, json_text_or(json, "bus_id", ""), sizeof facts.bus_id);
    return facts;
}

static json_t *ref_to_json(FileRef ref) {
    return json_pack("{s:s*, s:s*}", "key", ref.key, "path", ref.path);
}

static FileRef ref_from_json(const json_t *json) {
    return (FileRef){json_text(json, "key"), json_text(json, "path")};
}

json_t *load_task(const Load *load) {
    return json_pack("{s:s, s:O, s:O, s:s, s:O*, s:O*, s:o, s:o, s:o, s:s*, s:f, s:f, s:b}", //
                     "op", "load",                                                           //
                     "plan", load->plan,                                                     //
                     "report", load->report,                                                 //
                     "data", load->data_key,                                                 //
                     "files", load->files,                                                   //
                     "card", load->card,                                                     //
                     "host", ref_to_json(load->host),                                        //
                     "kernels", ref_to_json(load->kernels),                                  //
                     "library", ref_to_json(load->library),                                  //
                     "expected", load->expected_path,                                        //
                     "fill_limit_s", load->fill_limit_s,                                     //
                     "host_limit_s", load->host_limit_s,                                     //
                     "skips_host", load->skips_host);
}

Load load_from_json(const json_t *json) {
    return (Load){
        .plan = json_object_get(json, "plan"),
        .report = json_object_get(json, "report"),
        .data_key = json_text(json, "data"),
        .files = json_object_get(json, "files"),
        .card = json_object_get(json, "card"),
        .host = ref_from_json(json_object_get(json, "host")),
        .kernels = ref_from_json(json_object_get(json, "kernels")),
        .library = ref_from_json(json_object_get(json, "library")),
        .expected_path = json_text(json, "expected"),
        .fill_limit_s = json_number(json, "fill_limit_s"),
        .host_limit_s = json_number(json, "host_limit_s"),
        .skips_host = json_flag(json, "skips_host"),
    };
}

json_t *batch_task(Batch batch) {
    return json_pack("{s:s, s:i, s:f, s:b, s:b}", "op", "sample", "most", MAX(batch.most, 1), "ms",
                     batch.most_ms, "traced", batch.traced, "warm_up", batch.warm_up);
}

Batch batch_from_json(const json_t *json) {
    return (Batch){
        .most = json_int(json, "most"),
        .most_ms = json_number(json, "ms"),
        .traced = json_flag(json, "traced"),
        .warm_up = json_flag(json, "warm_up"),
    };
}

json_t *survey_task(SurveyTask task) {
    return json_pack("{s:s, s:s, s:s*, s:b}", "op", "survey", "policy", policy_name(task.policy),
                     "debug", task.debug_path, "checks", task.checks);
}

SurveyTask survey_task_from_json(const json_t *json) {
    return (SurveyTask){
        .policy = policy_named(json_text(json, "policy")),
        .debug_path = json_text(json, "debug"),
        .checks = json_flag(json, "checks"),
    };
}

void sign_give(double limit_s) {
    g_autoptr(json_t) sign = json_pack("{s:b, s:f}", "going", true, "limit_s", limit_s);
    wire_write(RUNNER_FD, sign);
}

bool sign_read(const json_t *message, double *limit_s) {
    *limit_s = json_number(message, "limit_s");
    return json_flag(message, "going");
}
