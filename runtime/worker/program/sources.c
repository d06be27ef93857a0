#include "worker/program/sources.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/extract.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

char *sources_locate(const Sources *sources, const char *path) {
    return g_path_is_absolute(path) ? g_strconcat(sources->root, path, NULL) : g_strdup(path);
}

char *sources_locate_data(const Sources *sources, const char *path) {
    return sources->recipe->travelled ? sources_locate(sources, path) : g_strdup(path);
}

static bool lay_out(const Sources *sources, const GArray *files, const json_t *contents,
                    GError **error) {
    for (guint i = 0; i < files->len; i++) {
        const RecipeFile *file = &g_array_index(files, RecipeFile, i);
        const char *from = file->digest ? json_text(contents, file->digest) : NULL;
        if (!from) return error_at(error, file->name, 0, "the file did not reach the worker");
        g_autofree char *path = sources_locate(sources, file->path);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autoptr(GMappedFile) bytes = g_mapped_file_new(from, false, error);
        g_mkdir_with_parents(folder, 0700);
        if (!bytes || !g_file_set_contents_full(path, g_mapped_file_get_contents(bytes),
                                                (gssize)g_mapped_file_get_length(bytes),
                                                G_FILE_SET_CONTENTS_NONE, 0700, error))
            return false;
    }
    return true;
}

static bool make_mirror(Sources *sources, const json_t *contents, GError **error) {
    const Recipe *recipe = sources->recipe;
    g_autofree char *temporary = realpath(g_get_tmp_dir(), NULL);
    sources->root = g_build_filename(temporary ? temporary : "/", "mirror", NULL);
    g_autofree char *base = sources_locate(sources, recipe->base);
    g_autofree char *folder = sources_locate(sources, recipe->folder);
    g_mkdir_with_parents(base, 0700);
    g_mkdir_with_parents(folder, 0700);
    return lay_out(sources, recipe->files, contents, error) &&
           lay_out(sources, recipe->data, contents, error);
}

static void split(SourceFile *file) {
    file->tokens = tokens_split(file->text, false);
    file->lines = g_array_sized_new(false, false, sizeof(int), file->tokens->len);
    const char *counted = file->text;
    int line = 1;
    for (guint i = 0; i < file->tokens->len; i++) {
        for (; counted < g_array_index(file->tokens, Token, i).at; counted++)
            line += *counted == '\n';
        g_array_append_val(file->lines, line);
    }
}

Sources *sources_new(Recipe *recipe, const json_t *contents, GError **error) {
    g_autoptr(Sources) sources = g_new0(Sources, 1);
    sources->recipe = recipe;
    sources->files = g_new0(SourceFile, recipe->files->len + 1);
    bool is_mirrored = recipe->travelled || recipe->rewritten;
    if (!is_mirrored) sources->root = g_strdup("");
    if (is_mirrored && !make_mirror(sources, contents, error)) return NULL;
    for (guint i = 0; i < recipe->files->len; i++) {
        const RecipeFile *wanted = &g_array_index(recipe->files, RecipeFile, i);
        g_autofree char *path = sources_locate(sources, wanted->path);
        char *text =
            recipe_is_text(path) ? text_read(path, LIMIT_PROGRAM_BYTES, error) : g_strdup("");
        if (!text) return NULL;
        sources->files[i] = (SourceFile){.name = wanted->name, .path = wanted->path, .text = text};
        split(&sources->files[sources->count++]);
    }
    return g_steal_pointer(&sources);
}

void sources_free(Sources *sources) {
    if (!sources) return;
    for (SourceFile *file = sources->files; file < sources->files + sources->count; file++) {
        g_free(file->text);
        g_array_unref(file->tokens);
        g_array_unref(file->lines);
    }
    g_free(sources->files);
    g_free(sources->root);
    recipe_free(sources->recipe);
    g_free(sources);
}

bool sources_are_unchanged(const Sources *sources) {
    for (guint i = 0; i < sources->count; i++) {
        const RecipeFile *file = &g_array_index(sources->recipe->files, RecipeFile, i);
        g_autofree char *path = sources_locate(sources, file->path);
        g_autoptr(GBytes) bytes = text_read_bytes(path, LIMIT_INPUT_FILE_BYTES, NULL);
        g_autofree char *digest =
            bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
        if (g_strcmp0(digest, file->digest) != 0) return false;
    }
    return true;
}

const SourceFile *sources_find(const Sources *sources, const char *root, const char *path) {
    if (g_str_has_prefix(path, root)) path += strlen(root);
    g_autofree char *plain = g_canonicalize_filename(path, sources->recipe->base);
    for (const SourceFile *file = sources->files; file < sources->files + sources->count; file++) {
        if (g_str_equal(file->path, plain)) return file;
    }
    // Some of nvcc's stages follow links.
    for (const SourceFile *file = sources->files; file < sources->files + sources->count; file++) {
        g_autofree char *real = *root ? NULL : realpath(file->path, NULL);
        if (g_strcmp0(real, plain) == 0) return file;
    }
    return NULL;
}

char *sources_gather(const Sources *sources) {
    GString *all = g_string_new(NULL);
    for (const SourceFile *file = sources->files; file < sources->files + sources->count; file++) {
        g_autofree char *mark = extract_line_mark(file->name, 1);
        g_string_append_printf(all, "%s%s\n", mark, file->text);
    }
    return g_string_free(all, false);
}

bool sources_mention(const Sources *sources, const char *text) {
    for (guint i = 0; i < sources->count; i++) {
        if (strstr(sources->files[i].text, text)) return true;
    }
    return false;
}

Place sources_find_word(const Sources *sources, const char *words, const Token **found) {
    for (const SourceFile *file = sources->files; file < sources->files + sources->count; file++) {
        for (guint i = 0; i < file->tokens->len; i++) {
            *found = &g_array_index(file->tokens, Token, i);
            if (token_among(*found, words))
                return (Place){file->name, g_array_index(file->lines, int, i)};
        }
    }
    return (Place){0};
}

static const SourceFile *file_at(const Sources *sources, Place place) {
    for (guint i = 0; i < sources->count; i++) {
        if (sources->files[i].name == place.file) return &sources->files[i];
    }
    return NULL;
}

// The first token on this line or after it.
static const Token *token_at(const SourceFile *file, int line) {
    guint low = 0, high = file->tokens->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(file->lines, int, middle) < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &g_array_index(file->tokens, Token, low);
}

Phrase sources_rest(const Sources *sources, Place place) {
    const SourceFile *file = file_at(sources, place);
    if (!file || !file->tokens->len) return (Phrase){0};
    return (Phrase){token_at(file, place.line), token_at(file, G_MAXINT)};
}

Phrase sources_statement(const Sources *sources, Place place) {
    Phrase rest = sources_rest(sources, place);
    if (rest.first == rest.end) return rest;
    const SourceFile *file = file_at(sources, place);
    const Token *first = rest.first, *end = token_at(file, place.line + 1);
    // A statement over several lines is often placed at its last.
    while (first > token_at(file, 0) && !token_among(first - 1, "; { }") &&
           first[-1].kind != TOKEN_DIRECTIVE)
        first--;
    while (end > first && end < rest.end && !token_among(end - 1, "; { }")) end++;
    return (Phrase){first, end};
}

const Token *phrase_find(Phrase phrase, const char *text) {
    for (const Token *token = phrase.first; token < phrase.end; token++) {
        if (token_is(token, text)) return token;
    }
    return NULL;
}

static const Token *find_call(Phrase phrase, const char *function) {
    for (const Token *token = phrase.first; token && token + 1 < phrase.end; token++) {
        if (g_str_has_prefix(token->at, function) && token_is(token + 1, "(")) return token;
    }
    return NULL;
}

Phrase phrase_argument(Phrase phrase, const char *function, int nth) {
    const Token *call = find_call(phrase, function);
    if (!call) return (Phrase){0};
    const Token *first = call + 2;
    int depth = 0;
    for (const Token *token = first; token < phrase.end; token++) {
        if (depth == 0 && token_among(token, ", )")) {
            if (nth-- == 0) return (Phrase){first, token};
            if (token_is(token, ")")) break;
            first = token + 1;
        }
        depth += token_among(token, "( [ {") - token_among(token, ") ] }");
    }
    return (Phrase){0};
}

char *phrase_text(Phrase phrase) {
    GString *text = g_string_new(NULL);
    for (const Token *token = phrase.first; token < phrase.end; token++) {
        if (token > phrase.first && token[-1].at + token[-1].length < token->at)
            g_string_append_c(text, ' ');
        g_string_append_len(text, token->at, token->length);
    }
    return g_string_free(text, false);
}
