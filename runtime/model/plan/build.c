#include "model/plan/build.h"

Build *build_new(const char *script, const char *source) {
    Build *build = g_new(Build, 1);
    *build = (Build){
        .script = g_strdup(script),
        .source = g_strdup(source),
        .defines = json_object(),
        .flags = g_new0(char *, 1),
        .kernels = g_new0(char *, 1),
        .types = g_new0(char *, 1),
        .constants = g_new0(char *, 1),
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return build;
}

void build_free(Build *build) {
    if (!build) return;
    g_free(build->script);
    g_free(build->source);
    json_decref(build->defines);
    g_strfreev(build->flags);
    g_strfreev(build->kernels);
    g_strfreev(build->types);
    g_strfreev(build->constants);
    g_hash_table_unref(build->lines);
    g_free(build->program);
    g_free(build);
}

static void set_line(Build *build, const char *name, int line) {
    g_hash_table_insert(build->lines, g_strdup(name), GINT_TO_POINTER(line));
}

bool build_add_name(Build *build, GStrv *list, const char *name, int line) {
    if (g_strv_contains((const char *const *)*list, name)) return false;
    guint count = g_strv_length(*list);
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(name);
    (*list)[count + 1] = NULL;
    if (line) set_line(build, name, line);
    return true;
}

int build_line_of(const Build *build, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(build->lines, name));
}

bool build_has_flag(const Build *build, const char *prefix) {
    for (char **flag = build->flags; *flag; flag++) {
        if (g_str_has_prefix(*flag, prefix)) return true;
    }
    return false;
}

GStrv build_optimised_flags(const Build *build) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (char **flag = build->flags; *flag; flag++) {
        if (!g_str_equal(*flag, "-G")) g_strv_builder_add(flags, *flag);
    }
    return g_strv_builder_end(flags);
}

static void put_list(json_t *json, const char *key, GStrv list) {
    if (*list) json_object_set_new(json, key, json_from_strv(list));
}

json_t *build_to_json(const Build *build) {
    json_t *json = json_object();
    put_list(json, "flags", build->flags);
    json_put_text(json, "program", build->program);
    if (build->program) return json;
    json_object_set_new(json, "script", json_from_bytes(build->script, -1));
    json_object_set_new(json, "source", json_from_bytes(build->source, -1));
    json_object_set_new(json, "from_file", json_boolean(build->from_file));
    json_object_set(json, "defines", build->defines);
    put_list(json, "kernels", build->kernels);
    put_list(json, "types", build->types);
    put_list(json, "constants", build->constants);
    json_put_flag(json, "every_kernel", build->every_kernel);
    if (build->finds_entry)
        json_object_set_new(json, "entry_line", json_integer(build->entry_line));
    GHashTableIter each;
    void *name, *line;
    g_hash_table_iter_init(&each, build->lines);
    while (g_hash_table_iter_next(&each, &name, &line))
        json_put_whole(json_member(json, "lines", json_object), name, GPOINTER_TO_INT(line));
    return json;
}

json_t *build_as_drafted(const Build *build) {
    json_t *json = build_to_json(build);
    if (build->finds_entry) json_object_del(json, "kernels");
    return json;
}

static void read_list(const json_t *json, const char *key, GStrv *list) {
    g_strfreev(*list);
    *list = json_to_strv(json_object_get(json, key));
}

Build *build_from_json(const json_t *json) {
    Build *build =
        build_new(json_text_or(json, "script", "script"), json_text_or(json, "source", ""));
    build->from_file = json_flag(json, "from_file");
    build->finds_entry = json_object_get(json, "entry_line") != NULL;
    build->entry_line = json_int(json, "entry_line");
    build->every_kernel = json_flag(json, "every_kernel");
    build->program = g_strdup(json_text(json, "program"));
    json_t *defines = json_object_get(json, "defines");
    if (defines) json_replace(&build->defines, json_incref(defines));
    read_list(json, "flags", &build->flags);
    read_list(json, "kernels", &build->kernels);
    read_list(json, "types", &build->types);
    read_list(json, "constants", &build->constants);
    const char *name;
    json_t *line;
    json_object_foreach (json_object_get(json, "lines"), name, line)
        set_line(build, name, (int)json_integer_value(line));
    return build;
}

bool build_equal(const Build *one, const Build *other) {
    g_autoptr(json_t) first = build_to_json(one), second = build_to_json(other);
    return json_equal(first, second);
}
