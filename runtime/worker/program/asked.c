#include "worker/program/asked.h"

json_t *asked_to_json(const Asked *asked) {
    return json_pack(
        "{s:i, s:O, s:O, s:O?, s:b, s:o, s:i, s:s?, s:f, s:i, s:b, s:b, s:I, s:b}", "want",
        asked->want, "program", asked->program, "contents", asked->contents, "toggles",
        asked->toggles, "on_gpu", asked->on_gpu, "device", device_to_json(&asked->device), "index",
        asked->device_index, "bus_id", asked->bus_id, "timeout_s", asked->timeout_s, "most_samples",
        asked->most_samples, "first_look", asked->first_look, "every_block", asked->every_block,
        "run_id", (json_int_t)asked->run_id, "checks", asked->checks);
}

Asked asked_from_json(const json_t *json) {
    return (Asked){
        .want = (Want)json_int(json, "want"),
        .program = json_object_get(json, "program"),
        .contents = json_object_get(json, "contents"),
        .toggles = json_object_get(json, "toggles"),
        .checks = json_flag(json, "checks"),
        .on_gpu = json_flag(json, "on_gpu"),
        .device = device_from_json(json_object_get(json, "device")),
        .device_index = json_int(json, "index"),
        .bus_id = json_text(json, "bus_id"),
        .timeout_s = json_number(json, "timeout_s"),
        .run_id = json_whole(json, "run_id"),
        .most_samples = json_int(json, "most_samples"),
        .first_look = json_flag(json, "first_look"),
        .every_block = json_flag(json, "every_block"),
    };
}
