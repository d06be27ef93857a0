#include "source/recipe.h"

#include "model/plan/build.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void invocation_clear(Invocation *invocation) {
    g_strfreev(invocation->sources);
    g_strfreev(invocation->flags);
    g_strfreev(invocation->arguments);
    g_clear_pointer(&invocation->input, g_bytes_unref);
    g_free(invocation->expect);
    *invocation = (Invocation){0};
}

static void file_clear(void *data) {
    RecipeFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_free(file->digest);
}

static GArray *files_new(void) {
    GArray *files = g_array_new(false, true, sizeof(RecipeFile));
    g_array_set_clear_func(files, file_clear);
    return files;
}

Recipe *recipe_new(void) {
    Recipe *recipe = g_new0(Recipe, 1);
    // nvcc goes by the real folder, and $PWD may reach it through a link.
    recipe->base = realpath(".", NULL);
    if (!recipe->base) recipe->base = g_strdup("/");
    recipe->files = files_new();
    recipe->data = files_new();
    return recipe;
}

void recipe_free(Recipe *recipe) {
    if (!recipe) return;
    g_free(recipe->base);
    g_free(recipe->folder);
    g_strfreev(recipe->sources);
    g_strfreev(recipe->flags);
    g_strfreev(recipe->arguments);
    g_array_unref(recipe->files);
    g_array_unref(recipe->data);
    g_free(recipe->input);
    g_free(recipe);
}

RecipeFile *recipe_add(const Recipe *recipe, GArray *files, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, recipe->base);
    for (guint i = 0; i < files->len; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with elements has data.
        if (g_str_equal(g_array_index(files, RecipeFile, i).path, path)) return NULL;
    }
    RecipeFile file = {g_strdup(name), g_steal_pointer(&path), NULL};
    g_array_append_val(files, file);
    return &g_array_index(files, RecipeFile, files->len - 1);
}

bool recipe_is_text(const char *name) {
    return !g_regex_match_simple("\\.(o|a|so(\\.\\d+)*)$", name, G_REGEX_RAW, 0);
}

bool recipe_is_cuda(const char *name) {
    return text_has_extension(name, ".cu");
}

GPtrArray *recipe_digests_to_send(const Recipe *recipe) {
    GPtrArray *digests = g_ptr_array_new();
    if (recipe->input) g_ptr_array_add(digests, recipe->input);
    for (guint i = 0; i < recipe->files->len && (recipe->travelled || recipe->rewritten); i++)
        g_ptr_array_add(digests, g_array_index(recipe->files, RecipeFile, i).digest);
    for (guint i = 0; i < recipe->data->len; i++)
        g_ptr_array_add(digests, g_array_index(recipe->data, RecipeFile, i).digest);
    return digests;
}

// Paths and arguments are bytes, and JSON's strings are not.
static json_t *escaped(const char *bytes) {
    g_autofree char *text = g_uri_escape_string(bytes, "/=+,: ", true);
    return json_string(text);
}

static char *unescaped(const json_t *json) {
    char *bytes = g_uri_unescape_string(json_string_value(json), NULL);
    return bytes ? bytes : g_strdup("");
}

static json_t *words_to_json(GStrv words) {
    json_t *array = json_array();
    for (; words && *words; words++) json_array_append_new(array, escaped(*words));
    return array;
}

static GStrv words_from_json(const json_t *array) {
    GStrv words = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        words[i] = unescaped(json_array_get(array, i));
    return words;
}

static json_t *files_to_json(const GArray *files) {
    json_t *array = json_array();
    for (guint i = 0; i < files->len; i++) {
        const RecipeFile *file = &g_array_index(files, RecipeFile, i);
        json_array_append_new(
            array, json_pack("{s:o, s:s*}", "name", escaped(file->name), "digest", file->digest));
    }
    return array;
}

static void files_from_json(const Recipe *recipe, GArray *files, const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        g_autofree char *name = unescaped(json_object_get(json_array_get(array, i), "name"));
        RecipeFile *file = recipe_add(recipe, files, name);
        if (file) file->digest = g_strdup(json_text(json_array_get(array, i), "digest"));
    }
}

json_t *recipe_to_json(const Recipe *recipe) {
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s*, s:b, s:b}", "base",
                     escaped(recipe->base), "folder", escaped(recipe->folder), "sources",
                     words_to_json(recipe->sources), "flags", words_to_json(recipe->flags),
                     "arguments", words_to_json(recipe->arguments), "files",
                     files_to_json(recipe->files), "data", files_to_json(recipe->data), "input",
                     recipe->input, "rewritten", recipe->rewritten, "travelled", recipe->travelled);
}

Recipe *recipe_from_json(const json_t *json, GError **error) {
    g_autoptr(Recipe) recipe = recipe_new();
    g_free(recipe->base);
    recipe->base = unescaped(json_object_get(json, "base"));
    recipe->folder = unescaped(json_object_get(json, "folder"));
    recipe->sources = words_from_json(json_object_get(json, "sources"));
    recipe->flags = words_from_json(json_object_get(json, "flags"));
    recipe->arguments = words_from_json(json_object_get(json, "arguments"));
    recipe->input = g_strdup(json_text(json, "input"));
    recipe->rewritten = json_flag(json, "rewritten");
    recipe->travelled = json_flag(json, "travelled");
    if (!g_path_is_absolute(recipe->base) || !g_path_is_absolute(recipe->folder) ||
        !recipe->sources[0]) {
        error_set(error, ERROR_INPUT, "the program's description is malformed");
        return NULL;
    }
    files_from_json(recipe, recipe->files, json_object_get(json, "files"));
    files_from_json(recipe, recipe->data, json_object_get(json, "data"));
    return g_steal_pointer(&recipe);
}

char *recipe_key(const Recipe *recipe, bool running) {
    g_autoptr(json_t) parts = json_array();
    for (guint i = 0; i < recipe->files->len; i++) {
        const char *digest = g_array_index(recipe->files, RecipeFile, i).digest;
        json_array_append_new(parts, json_string(digest ? digest : ""));
    }
    // What the folders give is among the files.
    for (char **flag = recipe->flags; flag && *flag; flag++) {
        if (!g_str_has_prefix(*flag, "-I") && !g_str_has_prefix(*flag, "-L"))
            json_array_append_new(parts, escaped(*flag));
    }
    if (running)
        json_array_append_new(parts,
                              json_pack("[os?]", words_to_json(recipe->arguments), recipe->input));
    return json_digest(parts);
}

json_t *recipe_plan(const Recipe *recipe) {
    g_autoptr(Build) build = build_new(recipe->sources[0], "");
    build->program = recipe_key(recipe, true);
    if (g_strv_contains((const char *const *)recipe->flags, "-G"))
        build_add_name(build, &build->flags, "-G", 0);
    return json_pack("{s:o, s:o, s:b}", "script", json_from_bytes(recipe->sources[0], -1), "build",
                     build_to_json(build), "captured", true);
}
