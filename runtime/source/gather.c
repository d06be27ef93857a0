#include "source/gather.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "model/code/tokens.h"
#include "source/extract.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    GString *source;
    GPtrArray *files;
    const GatherReader *reader;
} GatheredSource;

static bool add_file(const GatheredSource *gathering, const char *path, int depth, GError **error);

static int count_lines(const char *from, const char *to) {
    int count = 0;
    for (const char *at = from; at < to; at++) count += *at == '\n';
    return count;
}

static void add_mark(GString *source, const char *path, int line) {
    g_autofree char *mark = extract_line_mark(path, line);
    if (source->len && source->str[source->len - 1] != '\n') g_string_append_c(source, '\n');
    g_string_append(source, mark);
}

static char *find_beside(const char *header, const char *path, G_GNUC_UNUSED void *data) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *found =
        g_str_equal(folder, ".") ? g_strdup(header) : g_build_filename(folder, header, NULL);
    return g_file_test(found, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&found) : NULL;
}

static char *read_file(const char *path, G_GNUC_UNUSED void *data, GError **error) {
    return text_read(path, LIMIT_SOURCE_BYTES, error);
}

static const GatherReader plain_reader = {find_beside, read_file, NULL};

// The file that an #include names, if the reader has it.
static char *local_header(const GatherReader *reader, const Token *token, const char *path) {
    g_autofree char *header = token_included(token, NULL);
    return header ? reader->find(g_strdelimit(header, "\\", '/'), path, reader->data) : NULL;
}

static bool add_text(const GatheredSource *gathering, const char *text, const char *path, int line,
                     int depth, GError **error) {
    GString *source = gathering->source;
    g_autoptr(GArray) tokens = tokens_split(text, false);
    const char *copied = text;
    bool included = false;
    add_mark(source, path, line);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        if (token->kind != TOKEN_DIRECTIVE) continue;
        g_autofree char *header = local_header(gathering->reader, token, path);
        g_autofree char *word = token_directive_word(token, 0),
                        *second = token_directive_word(token, 1);
        bool once = g_str_equal(word, "pragma") && g_str_equal(second, "once");
        // A mark inside a branch that the preprocessor skips is lost, so each later branch gets its
        // own.
        bool ends_branch = included && (g_str_has_prefix(word, "el") || g_str_equal(word, "endif"));
        if (!header && !once && !ends_branch) continue;
        const char *end = token->at + token->length;
        g_string_append_len(source, copied, (ends_branch ? end : token->at) - copied);
        line += count_lines(copied, end) + 1;
        copied = *end ? end + 1 : end;
        if (header && !add_file(gathering, header, depth + 1, error)) return false;
        included |= header != NULL;
        add_mark(source, path, line);
    }
    g_string_append(source, copied);
    if (source->len <= LIMIT_SOURCE_BYTES) return true;
    return error_at(error, path, 0, "the source with its includes is over the limit of %s",
                    units_bytes((double)LIMIT_SOURCE_BYTES).text);
}

static gboolean same_file(gconstpointer a, gconstpointer b) {
    g_autofree char *first = g_canonicalize_filename(a, NULL),
                    *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second);
}

static bool add_file(const GatheredSource *gathering, const char *path, int depth, GError **error) {
    GPtrArray *files = gathering->files;
    if (g_ptr_array_find_with_equal_func(files, path, same_file, NULL)) return true;
    if (depth > LIMIT_INCLUDE_DEPTH) {
        return error_at(error, path, 0, "includes are nested deeper than the limit of %d",
                        LIMIT_INCLUDE_DEPTH);
    }
    g_ptr_array_add(files, g_strdup(path));
    g_autofree char *text = gathering->reader->read(path, gathering->reader->data, error);
    return text && add_text(gathering, text, path, 1, depth, error);
}

bool gather_file(GString *source, const char *path, GPtrArray *files, GError **error) {
    return gather_through(source, path, files, &plain_reader, error);
}

bool gather_through(GString *source, const char *name, GPtrArray *names, const GatherReader *reader,
                    GError **error) {
    return add_file(&(GatheredSource){source, names, reader}, name, 0, error);
}

// The length of the longest run of whole lines at the start of `text` that the script holds, and
// where it does.
static size_t longest_match(const char *text, const char *script, const char **found) {
    size_t matched = 0;
    *found = NULL;
    while (text[matched]) {
        size_t length = (size_t)(strchrnul(text + matched + 1, '\n') - text);
        const char *from = *found ? *found : script, *at = memmem(from, strlen(from), text, length);
        if (!at) break;
        *found = at;
        matched = length;
    }
    return matched;
}

bool gather_string(GString *source, const char *text, const char *path, const char *script,
                   GPtrArray *files, GError **error) {
    enum { MOST_PIECES = 500 };
    const GatheredSource gathering = {source, files, &plain_reader};
    const char *found = strstr(script, text);
    if (found) return add_text(&gathering, text, path, 1 + count_lines(script, found), 0, error);
    // Lua put this string together, so each piece is looked for on its own.
    int line = 1;
    for (int pieces = 0; *text; pieces++) {
        size_t length = pieces < MOST_PIECES ? longest_match(text, script, &found) : strlen(text);
        if (found) line = 1 + count_lines(script, found);
        if (length == 0) length = strcspn(text, "\n");
        while (text[length] && (length == 0 || text[length - 1] == '\\'))
            length += 1 + strcspn(text + length + 1, "\n");
        g_autofree char *piece = g_strndup(text, length);
        if (!add_text(&gathering, piece, path, line, 0, error)) return false;
        line += count_lines(text, text + length) + 1;
        text += length + (text[length] == '\n');
    }
    return true;
}
