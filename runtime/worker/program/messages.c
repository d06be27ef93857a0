#include "worker/program/messages.h"

json_t *program_task(ProgramStep step) {
    return json_pack("{s:s, s:i}", "op", "program", "step", step);
}

ProgramStep program_step_from_json(const json_t *json) {
    return (ProgramStep)json_int(json, "step");
}

json_t *program_load_task(const ProgramLoad *load) {
    json_t *task = program_task(PROGRAM_LOAD);
    json_object_update_new(task,
                           json_pack("{s:O, s:O, s:O?, s:o, s:f, s:f}", "recipe", load->recipe,
                                     "contents", load->contents, "toggles", load->toggles, "device",
                                     device_to_json(&load->device), "timeout_s", load->timeout_s,
                                     "standin_s", load->standin_s));
    json_object_set(task, "card", (json_t *)load->card);
    json_put_flag(task, "on_gpu", load->on_gpu);
    json_put_whole(task, "index", load->device_index);
    json_put_text(task, "bus_id", load->bus_id);
    json_put_whole(task, "run_id", load->run_id);
    json_put_flag(task, "runs_anew", load->runs_anew);
    json_put_flag(task, "checks", load->checks);
    json_put_flag(task, "first_look", load->first_look);
    json_put_flag(task, "every_block", load->every_block);
    return task;
}

ProgramLoad program_load_from_json(const json_t *json) {
    return (ProgramLoad){
        .recipe = json_object_get(json, "recipe"),
        .contents = json_object_get(json, "contents"),
        .toggles = json_object_get(json, "toggles"),
        .on_gpu = json_flag(json, "on_gpu"),
        .device = device_from_json(json_object_get(json, "device")),
        .card = json_object_get(json, "card"),
        .device_index = json_int(json, "index"),
        .bus_id = json_text(json, "bus_id"),
        .timeout_s = json_number(json, "timeout_s"),
        .standin_s = json_number(json, "standin_s"),
        .run_id = json_whole(json, "run_id"),
        .runs_anew = json_flag(json, "runs_anew"),
        .checks = json_flag(json, "checks"),
        .first_look = json_flag(json, "first_look"),
        .every_block = json_flag(json, "every_block"),
    };
}

void program_state_write(ProgramState state, json_t *reply) {
    json_put_flag(reply, "can_preview", state.can_preview);
    json_put_flag(reply, "is_built", state.is_built);
    json_put_flag(reply, "has_run", state.has_run);
}

ProgramState program_state_from_json(const json_t *json) {
    return (ProgramState){
        .can_preview = json_flag(json, "can_preview"),
        .is_built = json_flag(json, "is_built"),
        .has_run = json_flag(json, "has_run"),
    };
}
