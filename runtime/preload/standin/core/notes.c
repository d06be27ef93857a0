#include "preload/standin/core/notes.h"

#include "preload/standin/core/call.h"
#include "preload/standin/core/options.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

enum { MOST_NOTES = 200 };

static struct {
    json_t *notes; // By what makes a note new.
    char *untrusted;
    void (*listener)(void);
} state;

static json_t *text_json(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : NULL;
}

// The offset is what addr2line takes, whether or not the object was moved as it was loaded.
static void add_instruction(json_t *json, const void *pc) {
    Dl_info object;
    struct link_map *map = NULL;
    if (!pc || !dladdr1(pc, &object, (void **)&map, RTLD_DL_LINKMAP)) return;
    g_autofree char *path =
        *map->l_name ? g_strdup(map->l_name) : g_file_read_link("/proc/self/exe", NULL);
    json_object_set_new(json, "object", text_json(path));
    json_object_set_new(json, "pc", json_integer((json_int_t)((uintptr_t)pc - map->l_addr)));
}

static void announce(const char *text) {
    if (!options_get()->report) fprintf(stderr, "warpwatch: %s\n", text);
    if (state.listener) state.listener();
}

void notes_add(StandinNote note, const char *format, ...) {
    if (!state.notes) state.notes = json_object();
    g_autofree char *key =
        g_strdup_printf("%s %s %d %p", note.id, note.name ?: "", note.line, note.pc);
    json_t *times = json_object_get(json_object_get(state.notes, key), "times");
    if (times) json_integer_set(times, json_integer_value(times) + 1);
    if (times || json_object_size(state.notes) >= MOST_NOTES) return;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_t *json = json_pack("{s:s, s:o, s:I, s:i, s:o*, s:o*}", "id", note.id, "text",
                             text_json(text), "call", (json_int_t)note.call, "times", 1, "name",
                             text_json(note.name), "file", text_json(note.file));
    if (note.line) json_object_set_new(json, "line", json_integer(note.line));
    add_instruction(json, note.pc);
    json_object_set_new_nocheck(state.notes, key, json);
    announce(text);
}

void notes_distrust(const char *format, ...) {
    if (state.untrusted) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    state.untrusted = g_strdup_printf("What the program prints cannot be trusted: %s.", reason);
    announce(state.untrusted);
}

bool notes_distrusts(void) {
    return state.untrusted != NULL;
}

void notes_missing(const char *name) {
    notes_add((StandinNote){"missing-function", call_number(), name},
              "The stand-in runtime lacks %s, so the call failed. It needs a real GPU.", name);
    notes_distrust("it calls %s, which the stand-in runtime lacks", name);
}

void notes_describe(json_t *report) {
    json_t *list = json_array(), *note = NULL;
    const char *key = NULL;
    json_object_foreach (state.notes, key, note) json_array_append(list, note);
    json_object_set_new(report, "notes", list);
    json_object_set_new(report, "untrusted", text_json(state.untrusted) ?: json_null());
}

void notes_listen(void (*listener)(void)) {
    state.listener = listener;
}
