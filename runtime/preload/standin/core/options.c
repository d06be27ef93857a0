#include "preload/standin/core/options.h"

#include "model/calls/standin.h"

#include <stdio.h>
#include <unistd.h>

static _Noreturn void refuse(const char *path, const char *problem) {
    fprintf(stderr, "warpwatch: %s: %s\n", path, problem);
    _exit(2);
}

static GStrv strings_of(const json_t *array) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (array, index, item) {
        if (json_is_string(item)) g_strv_builder_add(builder, json_string_value(item));
    }
    return g_strv_builder_end(builder);
}

static Device card_of(const json_t *card, const char *path) {
    if (!json_is_string(card)) {
        Device given = device_from_json(card);
        return *device_card(&given);
    }
    const Device *known = device_known(json_string_value(card));
    if (!known) refuse(path, "the stand-in knows no such card");
    return *known;
}

static Policy read_policy(const json_t *json, const char *path) {
    PolicyId id = policy_named(json_text_or(json, "policy", policy_name(POLICY_PROGRAM)));
    if (id == POLICY_COUNT) refuse(path, "the stand-in knows no such policy");
    double timeout_s = json_object_get(json, "timeout_s") ? json_number(json, "timeout_s")
                                                          : POLICY_USUAL_TIMEOUT_S;
    Policy policy = policy_of(id, timeout_s);
    if (json_whole(json, "budget") > 0) policy = policy_with_limit(id, json_whole(json, "budget"));
    if (json_flag(json, "watch_unwritten")) policy.searching = policy.tracing = 0;
    if (json_int(json, "threads") > 0) policy.threads = (unsigned)json_int(json, "threads");
    return policy;
}

static StandinSettings read_options(const char *path) {
    json_error_t error;
    json_t *json = path ? json_load_file(path, 0, &error) : json_object();
    if (!json) refuse(path, error.text);
    const char *report = json_text(json, "report");
    StandinSettings options = {
        // The program may change its folder.
        .report = report ? g_canonicalize_filename(report, NULL) : NULL,
        .names = json_incref(json_object_get(json, "names")),
        .registers = json_incref(json_object_get(json, "registers")),
        .files = strings_of(json_object_get(json, "files")),
        .debug_ptx = strings_of(json_object_get(json, "debug_ptx")),
        .ptx = strings_of(json_object_get(json, "ptx")),
        .cubins = strings_of(json_object_get(json, "cubins")),
        .profile = card_profile_from_message(json_object_get(json, "profile")),
        .watches_unwritten = json_flag(json, "watch_unwritten"),
        .policy = read_policy(json, path),
        .card = card_of(json_object_get(json, "card"), path),
    };
    if (options.profile) options.card = device_from_json(options.profile->device);
    json_decref(json);
    return options;
}

const StandinSettings *options_get(void) {
    static StandinSettings options;
    static gsize is_read;
    if (g_once_init_enter(&is_read)) {
        options = read_options(g_getenv(STANDIN_OPTIONS));
        g_once_init_leave(&is_read, 1);
    }
    return &options;
}

int options_registers(const char *symbol) {
    return (int)json_integer_value(json_object_get(options_get()->registers, symbol));
}
