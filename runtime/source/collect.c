#include "source/collect.h"

#include "base/bounds.h"
#include "base/text.h"
#include "model/code/origin.h"
#include "source/extract.h"

#include <string.h>

static bool is_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool add_file(Collection *collection, const char *name, GPtrArray *watched, GError **error) {
    Recipe *recipe = collection->recipe;
    RecipeFile *file = recipe_add(recipe, recipe->files, name);
    if (!file) return true;
    g_ptr_array_add(watched, g_strdup(name));
    if (recipe->files->len > LIMIT_PROGRAM_FILES)
        return error_at(error, recipe->sources[0], 0,
                        "the program has more than the limit of %d files", LIMIT_PROGRAM_FILES);
    bool is_text = recipe_is_text(name);
    GBytes *bytes =
        text_read_bytes(name, is_text ? LIMIT_PROGRAM_BYTES : LIMIT_INPUT_FILE_BYTES, error);
    if (!bytes) return false;
    file->digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    g_hash_table_replace(collection->bytes, g_strdup(file->digest), bytes);
    char *text = is_text ? text_read(name, LIMIT_PROGRAM_BYTES, error) : g_strdup("");
    if (text) g_ptr_array_add(collection->texts, text);
    return text != NULL;
}

// The first of the folders that an option gives in which a file lies, or NULL.
static char *search(const Recipe *recipe, const char *option, const char *name) {
    for (char **flag = recipe->flags; *flag; flag++) {
        if (!g_str_has_prefix(*flag, option)) continue;
        g_autofree char *folder = g_canonicalize_filename(*flag + strlen(option), recipe->base);
        g_autofree char *path = g_build_filename(*flag + strlen(option), name, NULL);
        g_autofree char *toolkit =
            g_build_filename(folder, "..", "include", "cuda_runtime.h", NULL);
        // A makefile often names the system's or the toolkit's folders, which are not the user's.
        bool is_theirs = g_str_has_prefix(folder, "/usr/") || is_file(toolkit);
        if (!is_theirs && is_file(path)) return g_steal_pointer(&path);
    }
    return NULL;
}

// A header that is not found is left for nvcc, which may find it or may not need it.
static bool add_includes(Collection *collection, guint index, GPtrArray *watched, GError **error) {
    g_autoptr(GArray) tokens = tokens_split(collection->texts->pdata[index], false);
    for (guint i = 0; i < tokens->len; i++) {
        bool quoted = false;
        g_autofree char *header = token_included(&g_array_index(tokens, Token, i), &quoted);
        if (!header) continue;
        const char *includer = g_array_index(collection->recipe->files, RecipeFile, index).name;
        g_autofree char *beside = origin_beside(includer, header);
        g_autofree char *name =
            quoted && is_file(beside) ? g_strdup(beside) : search(collection->recipe, "-I", header);
        if (name && !add_file(collection, name, watched, error)) return false;
    }
    return true;
}

static bool add_libraries(Collection *collection, GPtrArray *watched, GError **error) {
    for (char **flag = collection->recipe->flags; *flag; flag++) {
        for (int shared = 0; shared < 2 && g_str_has_prefix(*flag, "-l"); shared++) {
            g_autofree char *file = g_strconcat("lib", *flag + 2, shared ? ".so" : ".a", NULL);
            g_autofree char *name = search(collection->recipe, "-L", file);
            if (name && !add_file(collection, name, watched, error)) return false;
        }
    }
    return true;
}

// nvcc hands paths to a shell inside double quotes, and splits its own options at commas.
static bool check_name(const Recipe *recipe, const char *name, GError **error) {
    g_autofree char *path = g_canonicalize_filename(name, recipe->base);
    const char *odd = strpbrk(path, "\"`$\\\n");
    if (!odd) odd = strchr(strrchr(path, '/'), ',');
    if (*name == '-' || *name == '@') odd = name;
    return !odd || error_at(error, name, 0,
                            "nvcc cannot build a file with %c in its path; rename it", *odd);
}

bool collection_read(Collection *collection, char *const *sources, char *const *flags,
                     GHashTable *bytes, GPtrArray *watched, GError **error) {
    Recipe *recipe = recipe_new();
    *collection = (Collection){recipe, g_ptr_array_new_with_free_func(g_free), bytes};
    recipe->sources = g_strdupv((GStrv)sources);
    recipe->flags = g_strdupv((GStrv)flags);
    for (char *const *source = sources; *source; source++) {
        if (!add_file(collection, *source, watched, error) || !check_name(recipe, *source, error))
            return false;
    }
    for (guint i = 0; i < collection->texts->len; i++) {
        if (!add_includes(collection, i, watched, error)) return false;
    }
    return add_libraries(collection, watched, error);
}

void collection_clear(Collection *collection) {
    g_clear_pointer(&collection->recipe, recipe_free);
    g_clear_pointer(&collection->texts, g_ptr_array_unref);
}

char *collection_source(const Collection *collection) {
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < collection->texts->len; i++) {
        const char *text = collection->texts->pdata[i];
        g_autofree char *mark =
            extract_line_mark(g_array_index(collection->recipe->files, RecipeFile, i).name, 1);
        if (*text)
            g_string_append_printf(all, "%s%s%s", mark, text,
                                   g_str_has_suffix(text, "\n") ? "" : "\n");
    }
    return g_string_free(all, false);
}

// A string's text, or that of the first one in a #define; NULL for any other token.
static char *quoted_in(const Token *token) {
    enum { LONGEST_PATH = 256 };
    g_autofree char *directive = token_directive_word(token, 0);
    if (token->kind != TOKEN_STRING && !g_str_equal(directive, "define")) return NULL;
    g_autofree char *text = token_text(token);
    const char *open = strchr(text, '"'), *close = open ? strchr(open + 1, '"') : NULL;
    if (!close || close - open > LONGEST_PATH) return NULL;
    return g_strndup(open + 1, (gsize)(close - open - 1));
}

static GPtrArray *possible_names(const Collection *collection, const Recipe *recipe) {
    enum { MOST_NAMES = 2000 };
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **argument = recipe->arguments; *argument; argument++) {
        const char *value = strchr(*argument, '=');
        g_ptr_array_add(names, g_strdup(*argument));
        if (value) g_ptr_array_add(names, g_strdup(value + 1));
    }
    for (guint i = 0; i < collection->texts->len; i++) {
        g_autoptr(GArray) tokens = tokens_split(collection->texts->pdata[i], false);
        for (guint n = 0; n < tokens->len && names->len < MOST_NAMES; n++) {
            char *name = quoted_in(&g_array_index(tokens, Token, n));
            if (name) g_ptr_array_add(names, name);
        }
    }
    return names;
}

static guint count_found(const GPtrArray *names, const char *folder) {
    guint count = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_canonicalize_filename(names->pdata[i], folder);
        count += is_file(path);
    }
    return count;
}

void collection_find_data(const Collection *collection, Recipe *recipe) {
    g_autoptr(GPtrArray) names = possible_names(collection, recipe);
    g_autofree char *beside = g_path_get_dirname(g_array_index(recipe->files, RecipeFile, 0).path);
    bool here = count_found(names, recipe->base) > count_found(names, beside);
    recipe->folder = g_strdup(here ? recipe->base : beside);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_canonicalize_filename(names->pdata[i], recipe->folder);
        bool is_system = g_regex_match_simple("^/(proc|sys|dev|etc)/", path, G_REGEX_RAW, 0);
        if (is_file(path) && !is_system) recipe_add(recipe, recipe->data, path);
    }
}

bool source_has_main(const char *text) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    for (guint i = 1; i + 1 < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        if (token_is(token, "main") && token_is(token + 1, "(") &&
            token_among(token - 1, "int void auto"))
            return true;
    }
    return false;
}

bool source_reads_input(const char *text) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    for (guint i = 0; i < tokens->len; i++) {
        if (token_among(&g_array_index(tokens, Token, i),
                        "stdin cin scanf getchar gets STDIN_FILENO"))
            return true;
    }
    return false;
}
