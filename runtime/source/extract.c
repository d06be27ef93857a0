#include "source/extract.h"

#include "base/text.h"
#include "model/code/outline.h"

#include <string.h>

static void blank(const Outline *outline, char *copy, const char *from, const char *to) {
    for (const char *at = from; at < to; at++) {
        if (*at != '\n') copy[at - outline->text] = ' ';
    }
}

static void blank_token(const Outline *outline, char *copy, const Token *token) {
    blank(outline, copy, token->at, token->at + token->length);
}

// Takes the comments above an item with it, and leaves the directives inside it, which later code
// may need.
static void blank_item(const Outline *outline, char *copy, const Item *item) {
    const Token *previous = outline_token(outline, item->first - 1);
    const char *from = outline_token(outline, item->first)->at;
    if (item->first > 0) {
        const char *gap = previous->at + previous->length,
                   *line_end = memchr(gap, '\n', (size_t)(from - gap));
        if (line_end && !g_strstr_len(gap, line_end - gap, "/*")) from = line_end;
    }
    for (int i = item->first; i <= item->last; i++) {
        const Token *token = outline_token(outline, i);
        g_autofree char *directive = token_directive_word(token, 0);
        bool stays = token->kind == TOKEN_DIRECTIVE && item->kind != ITEM_MACRO &&
                     !g_str_equal(directive, "pragma");
        blank(outline, copy, from, stays ? token->at : token->at + token->length);
        from = token->at + token->length;
    }
    if (g_str_has_prefix(from + strspn(from, " \t"), "//"))
        blank(outline, copy, from, strchrnul(from, '\n'));
}

// The last token of the value in `const int name = VALUE`, if the name at `index` is declared so;
// otherwise -1.
static int constant_value_end(const Outline *outline, int index) {
    if (!token_is(outline_token(outline, index + 1), "=") ||
        token_is(outline_token(outline, index + 2), "="))
        return -1;
    bool constant = false;
    for (int i = index - 1; i >= 0 && !constant; i--) {
        const Token *token = outline_token(outline, i);
        if (token->kind == TOKEN_DIRECTIVE || token_among(token, "; { }")) return -1;
        constant = token_among(token, "const constexpr");
    }
    int end = index + 2;
    for (int depth = 0; (guint)end < outline->tokens->len; end++) {
        const Token *token = outline_token(outline, end);
        depth += token_among(token, "( {") - token_among(token, ") }");
        if (depth < 0 || (depth == 0 && token_among(token, ", ;"))) break;
    }
    return constant && end > index + 2 ? end - 1 : -1;
}

static void append_line_feeds(GString *text, const char *from, const char *to) {
    for (const char *at = from; at < to; at++) {
        if (*at == '\n') g_string_append_c(text, '\n');
    }
}

// A macro's own definition is replaced `in_place`, or else blanked and left among `macros`.
static GString *redefine(const char *source, const json_t *defines, json_t *macros, bool in_place) {
    Outline outline = {source, tokens_split(source, false), NULL};
    g_autoptr(GArray) tokens = outline.tokens;
    GString *text = g_string_new(NULL);
    const char *copied = source;
    for (int i = 0; (guint)i < tokens->len; i++) {
        const Token *token = outline_token(&outline, i);
        g_autofree char *directive = token_directive_word(token, 0);
        bool redefines = g_str_equal(directive, "define") || g_str_equal(directive, "undef");
        g_autofree char *name = redefines ? token_directive_word(token, 1) : token_text(token);
        const char *value = json_text(defines, name);
        if (!value) continue;
        int last = redefines ? i : constant_value_end(&outline, i);
        if (last < 0) continue;
        const char *from = redefines ? token->at : outline_token(&outline, i + 2)->at;
        g_string_append_len(text, copied, from - copied);
        copied = outline_token(&outline, last)->at + outline_token(&outline, last)->length;
        // A constant keeps its type, and a macro of its name would spoil every parameter that
        // shares it.
        if (!redefines) g_string_append(text, value);
        if (in_place && g_str_equal(directive, "define"))
            g_string_append_printf(text, "#define %s %s", name, value);
        if (!redefines || in_place) json_object_del(macros, name);
        append_line_feeds(text, from, copied);
        i = last;
    }
    return g_string_append(text, copied);
}

char *extract_redefined(const char *source, const json_t *defines, json_t *unmet) {
    return g_string_free(redefine(source, defines, unmet, true), false);
}

char *extract_with_defines(const char *source, const json_t *defines) {
    if (json_object_size(defines) == 0) return g_strdup(source);
    g_autoptr(json_t) macros = json_copy((json_t *)defines);
    GString *text = redefine(source, defines, macros, false);
    const char *name;
    json_t *value;
    json_object_foreach (macros, name, value) {
        g_autofree char *line = g_strdup_printf("#define %s %s\n", name, json_string_value(value));
        g_string_prepend(text, line);
    }
    return g_string_free(text, false);
}

static void add_words(GHashTable *words, GPtrArray *queue, const char *from, const char *to) {
    g_autofree char *text = g_strndup(from, (gsize)(to - from));
    g_strdelimit(text, "#", ' ');
    g_autoptr(GArray) tokens = tokens_split(text, false);
    for (guint i = 0; i < tokens->len; i++) {
        if (g_array_index(tokens, Token, i).kind != TOKEN_WORD) continue;
        g_autofree char *word = token_text(&g_array_index(tokens, Token, i));
        if (g_hash_table_contains(words, word)) continue;
        g_ptr_array_add(queue, word);
        g_hash_table_add(words, g_steal_pointer(&word));
    }
}

static void keep_item(const Outline *outline, guint index, bool *kept, GHashTable *words,
                      GPtrArray *queue) {
    const Item *item = outline_item(outline, index);
    const Token *last = outline_token(outline, item->last);
    if (!kept[index])
        add_words(words, queue, outline_token(outline, item->first)->at, last->at + last->length);
    kept[index] = true;
}

typedef bool ItemTest(const Item *item, const void *data);

// Which items to keep: the roots, and each candidate that `seed` or a kept item mentions. Free with
// g_free.
static bool *reachable(const Outline *outline, const char *seed, ItemTest *is_root,
                       ItemTest *is_candidate, const void *data) {
    bool *kept = g_new0(bool, outline->items->len + 1);
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) declarers =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    add_words(words, queue, seed, seed + strlen(seed));
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (item->member) continue;
        if (is_root && is_root(item, data)) keep_item(outline, i, kept, words, queue);
        for (guint n = 0; n < item->names->len && is_candidate(item, data); n++) {
            char *name = g_ptr_array_index(item->names, n);
            if (!g_hash_table_contains(declarers, name)) {
                g_hash_table_insert(declarers, name, g_array_new(false, false, sizeof(guint)));
            }
            g_array_append_val((GArray *)g_hash_table_lookup(declarers, name), i);
        }
    }
    for (guint next = 0; next < queue->len; next++) {
        GArray *items = g_hash_table_lookup(declarers, g_ptr_array_index(queue, next));
        for (guint i = 0; items && i < items->len; i++)
            keep_item(outline, g_array_index(items, guint, i), kept, words, queue);
    }
    return kept;
}

static bool is_device_code(const Item *item, G_GNUC_UNUSED const void *data) {
    return item->device;
}

static bool may_serve_device(const Item *item, G_GNUC_UNUSED const void *data) {
    if (item->kind == ITEM_FUNCTION) return item->anywhere;
    return item->kind != ITEM_VARIABLE && item->kind != ITEM_USING;
}

static bool serves_device_header(const char *header) {
    static const char *const stems[] = {"cooperative_groups",
                                        "cuda_fp",
                                        "cuda_bf16",
                                        "cuda_pipeline",
                                        "cuda_awbarrier",
                                        "cuda/",
                                        "cub/",
                                        "mma.h",
                                        "curand_kernel.h",
                                        "cuComplex.h",
                                        "math_constants.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        if (g_str_has_prefix(header, stems[i])) return true;
    }
    return false;
}

static bool names_device_namespace(const Outline *outline, const Item *item) {
    const Token *name = outline_token(outline, item->first + 2);
    g_autofree char *text = token_text(name);
    g_autofree char *opened = g_strconcat("namespace ", text, NULL);
    const char *first_mention = strstr(outline->text, opened);
    return token_among(name, "std cooperative_groups nvcuda cub cuda") ||
           (first_mention && first_mention < outline_token(outline, item->first)->at);
}

static void blank_includes(const Outline *outline, char *copy, bool with_host, bool with_device) {
    for (int i = 0; (guint)i < outline->tokens->len; i++) {
        bool quoted = false;
        g_autofree char *header = token_included(outline_token(outline, i), &quoted);
        if (!header) continue;
        bool stays = serves_device_header(header) ? with_device : with_host && !quoted;
        if (!stays) blank_token(outline, copy, outline_token(outline, i));
    }
}

// What older labs write, nvcc lets pass and NVRTC refuses: `register`, and `extern "C"` with no
// space after it.
static void blank_old_forms(const Outline *outline, char *copy) {
    for (int i = 0; (guint)i < outline->tokens->len; i++) {
        const Token *token = outline_token(outline, i), *next = outline_token(outline, i + 1);
        if (token_is(token, "register")) blank_token(outline, copy, token);
        if (token_is(token, "extern") && g_str_has_prefix(next->at, "\"C\"_"))
            blank(outline, copy, token->at, next->at + 3);
    }
}

static bool is_for_device(const Outline *outline, const Item *item, bool is_reached,
                          bool whole_program) {
    if (item->kind == ITEM_FUNCTION && (item->member || !whole_program))
        return item->device || item->anywhere;
    // Text written in the script is meant for the GPU, so a mistake in it must reach the compiler.
    if (!whole_program) return true;
    if (item->kind == ITEM_USING) return names_device_namespace(outline, item);
    return is_reached || item->member || item->kind == ITEM_MACRO;
}

char *extract_device_code_for(const Build *build, const char *users, bool with_headers) {
    g_autofree char *source = extract_with_defines(build->source, build->defines);
    g_autoptr(Outline) outline = outline_new(source);
    g_autofree char *kernels = g_strjoinv(" ", build->kernels);
    g_autofree char *types = g_strjoinv(" ", build->types);
    g_autofree char *seed = g_strjoin(" ", users, kernels, types, NULL);
    g_autofree bool *kept = reachable(outline, seed, is_device_code, may_serve_device, NULL);
    char *copy = g_strdup(source);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (!is_for_device(outline, item, kept[i], build->from_file))
            blank_item(outline, copy, item);
    }
    blank_includes(outline, copy, with_headers, true);
    blank_old_forms(outline, copy);
    return copy;
}

char *extract_device_code(const Build *build, bool with_headers) {
    return extract_device_code_for(build, "", with_headers);
}

static bool may_serve_host(const Item *item, const void *user) {
    for (guint i = 0; i < item->names->len; i++) {
        if (outline_declares(user, g_ptr_array_index(item->names, i))) return false;
    }
    if (item->kind == ITEM_FUNCTION)
        return !item->kernel && ((item->host && item->device) || item->anywhere);
    return !item->device && may_serve_device(item, NULL);
}

static bool is_shared_with_host(const Item *item, bool is_reached) {
    if (!item->member) return is_reached;
    return item->kind != ITEM_FUNCTION || item->host || item->anywhere;
}

char *extract_shared_with(const Build *build, const char *user) {
    g_autofree char *source = extract_with_defines(build->source, build->defines);
    g_autoptr(Outline) outline = outline_new(source);
    g_autoptr(Outline) own = outline_new(user);
    g_autofree bool *kept = reachable(outline, user, NULL, may_serve_host, own);
    g_autofree char *copy = g_strdup(source);
    bool any = false;
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        any |= kept[i];
        if (!is_shared_with_host(item, kept[i])) blank_item(outline, copy, item);
    }
    blank_includes(outline, copy, false, false);
    // Tidied, it does not change when only a kernel is edited, and the host code need not be built
    // again.
    return any ? extract_tidy(copy) : g_strdup("");
}

static bool runs_on_host(const Item *item, G_GNUC_UNUSED const void *data) {
    bool is_main = g_strcmp0(item->name, "main") == 0;
    return !item->kernel && !is_main && (item->host || !item->device);
}

// The others belong to CUDA, or to a course's library that may not be here.
static bool is_standard_header(const char *header) {
    return g_regex_match_simple(
        "^([a-z_]+|(assert|complex|ctype|errno|float|inttypes|limits|math|omp|"
        "std[a-z]+|strings?|sys/time|time|unistd)\\.h)$",
        header, G_REGEX_RAW, 0);
}

static bool is_for_host(const Outline *outline, const Item *item, bool is_reached) {
    if (item->kind == ITEM_USING && token_is(outline_token(outline, item->first + 2), "std"))
        return true;
    if (item->member) return runs_on_host(item, NULL);
    return is_reached || item->kind == ITEM_MACRO; // An #if may test any macro.
}

char *extract_host_code(const char *source, const char *names) {
    g_autoptr(Outline) outline = outline_new(source);
    g_autofree bool *kept = reachable(outline, names, NULL, runs_on_host, NULL);
    g_autofree char *copy = g_strdup(source);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (!is_for_host(outline, item, kept[i])) blank_item(outline, copy, item);
    }
    for (int i = 0; (guint)i < outline->tokens->len; i++) {
        bool quoted = false;
        g_autofree char *header = token_included(outline_token(outline, i), &quoted);
        if (header && !is_standard_header(header))
            blank_token(outline, copy, outline_token(outline, i));
    }
    // Without the blanks, an edit within a kernel's lines leaves it as it was.
    g_auto(GStrv) lines = g_strsplit(copy, "\n", -1);
    for (char **line = lines; *line; line++) g_strchomp(*line);
    return g_strjoinv("\n", lines);
}

static void append_unindented(GString *text, char **lines, guint count) {
    size_t indent = G_MAXSIZE;
    for (guint i = 0; i < count; i++) {
        if (*lines[i]) indent = MIN(indent, strspn(lines[i], " \t"));
    }
    for (guint i = 0; i < count; i++) {
        bool after_blank = text->len == 0 || g_str_has_suffix(text->str, "\n\n");
        if (*lines[i] || !after_blank)
            g_string_append_printf(text, "%s\n", *lines[i] ? lines[i] + indent : "");
    }
}

char *extract_tidy(const char *source) {
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    GString *text = g_string_new(NULL);
    guint first = 0, i = 0;
    for (; lines[i]; i++) {
        if (!g_str_has_prefix(g_strchomp(lines[i]), "#line ")) continue;
        append_unindented(text, lines + first, i - first);
        first = i + 1;
    }
    append_unindented(text, lines + first, i - first);
    if (g_str_has_suffix(text->str, "\n\n")) g_string_truncate(text, text->len - 1);
    return g_string_free(text, false);
}

char *extract_line_mark(const char *file, int line) {
    g_autofree char *printable = text_printable(file, false);
    g_autoptr(GString) escaped = g_string_new(printable);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    return g_strdup_printf("#line %d \"%s\"\n", MAX(line, 1), escaped->str);
}
