#include "preload/standin/core/options.h"

#include "preload/standin/standin.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_BUDGET = 1000 * 1000 * 1000 };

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

static Options read_options(const char *path) {
    json_error_t error;
    json_t *json = path ? json_load_file(path, 0, &error) : json_object();
    json_t *files = NULL, *debug_ptx = NULL, *ptx = NULL, *names = NULL, *registers = NULL;
    const char *report = NULL;
    json_t *card = NULL;
    json_int_t budget = DEFAULT_BUDGET;
    int threads = 0;
    if (!json || json_unpack_ex(json, &error, 0, "{s?s, s?o, s?o, s?o, s?I, s?i, s?o, s?O, s?O}",
                                "report", &report, "files", &files, "debug_ptx", &debug_ptx, "ptx",
                                &ptx, "budget", &budget, "threads", &threads, "card", &card,
                                "names", &names, "registers", &registers) != 0)
        refuse(path, error.text);
    Options options = {
        // The program may change its folder.
        .report = report ? g_canonicalize_filename(report, NULL) : NULL,
        .names = names,
        .registers = registers,
        .files = strings_of(files),
        .debug_ptx = strings_of(debug_ptx),
        .ptx = strings_of(ptx),
        .budget = (uint64_t)MAX(budget, 0),
        .threads = (unsigned)MAX(threads, 0),
        .card = card_of(card, path),
    };
    json_decref(json);
    return options;
}

const Options *options_get(void) {
    static Options options;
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
