#include "client/recording/places.h"

#include "model/inspection/source_lines.h"

#include <string.h>

// How many names, from the file's own upwards, two paths have in common.
static int shared_names(const char *first, const char *second) {
    g_auto(GStrv) a = g_strsplit(first, "/", -1), b = g_strsplit(second, "/", -1);
    guint i = g_strv_length(a), k = g_strv_length(b);
    int shared = 0;
    while (i && k && g_str_equal(a[--i], b[--k])) shared++;
    return shared;
}

// A name that ends like none of the program's files, such as a toolkit header's, stays.
static void rename_file(json_t *name, const GPtrArray *files) {
    const char *best = NULL;
    int most = 0;
    for (guint i = 0; json_is_string(name) && i < files->len; i++) {
        if (g_str_equal(json_string_value(name), files->pdata[i])) return;
        int shared = shared_names(json_string_value(name), files->pdata[i]);
        if (shared > most) best = files->pdata[i];
        most = MAX(most, shared);
    }
    g_autoptr(json_t) text = best ? json_from_bytes(best, -1) : NULL;
    if (text) json_string_set(name, json_string_value(text));
}

// A place is an object with a "file", or a pair of a file and a line.
static void rename_within(json_t *json, const GPtrArray *files) {
    const char *key;
    json_t *member;
    rename_file(json_object_get(json, "file"), files);
    rename_file(json_object_get(json, "script"), files);
    if (json_is_integer(json_array_get(json, 1))) rename_file(json_array_get(json, 0), files);
    json_object_foreach (json, key, member) rename_within(member, files);
    for (size_t i = 0; i < json_array_size(json); i++)
        rename_within(json_array_get(json, i), files);
}

void places_rename(json_t *line, const Origin *origin) {
    g_autoptr(SourceLines) lines = source_lines_new(origin->kernel_source);
    rename_within(line, lines->files);
}
