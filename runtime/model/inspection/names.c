#include "model/inspection/names.h"

#include "model/plan/type.h"

#include <string.h>

Names names_of(const char *source, const Report *report) {
    return (Names){source_lines_new(source), outline_new(source), report};
}

void names_clear(Names *names) {
    source_lines_free(names->lines);
    outline_free(names->outline);
}

static const Token *token_at(const Names *names, int index) {
    return outline_token(names->outline, index);
}

static int line_of(const Names *names, int token) {
    return source_lines_number_at(names->lines, token_at(names, token)->at);
}

static LineSpan span_of(const Names *names, const Item *item) {
    return (LineSpan){line_of(names, item->first), line_of(names, item->last)};
}

static const Item *function_around(const Names *names, int number) {
    for (guint i = 0; i < names->outline->items->len; i++) {
        const Item *item = outline_item(names->outline, i);
        if (item->kind != ITEM_FUNCTION || item->body < 0) continue;
        LineSpan span = span_of(names, item);
        if (span.first <= number && number <= span.last) return item;
    }
    return NULL;
}

LineSpan names_span_around(const Names *names, int number) {
    const Item *function = function_around(names, number);
    return function ? span_of(names, function) : (LineSpan){number, number};
}

LineSpan names_span_of(const Names *names, const char *kernel) {
    const Item *function = outline_function(names->outline, kernel);
    return function ? span_of(names, function) : (LineSpan){0, -1};
}

char *names_parameter(const Names *names, const char *kernel, int position) {
    const Kernel *compiled = names->report ? report_kernel(names->report, kernel) : NULL;
    if (compiled && position >= 0 && position < compiled->signature.count) {
        const char *own = compiled->signature.params[position].name;
        if (*own) return g_strdup(own);
    }
    // The report of a recorded program may have no names.
    const Item *function = outline_function(names->outline, kernel);
    if (!function) return NULL;
    g_autofree char *name = NULL;
    g_autofree char *written = NULL;
    outline_param(names->outline, function, position, &name, &written);
    return *name ? g_steal_pointer(&name) : NULL;
}

static int statement_start(const Names *names, int index) {
    while (index > 0 && token_at(names, index - 1)->kind != TOKEN_DIRECTIVE &&
           !token_among(token_at(names, index - 1), "; { }"))
        index--;
    return index;
}

// Whether the word at `index` is the name in `T name[...]`, or in `T other[...], name[...]`.
static bool declares_array(const Names *names, int index) {
    if (token_at(names, index)->kind != TOKEN_WORD || !token_is(token_at(names, index + 1), "["))
        return false;
    const Token *before = token_at(names, index - 1);
    if (before->kind == TOKEN_WORD) return !token_among(before, "return else do");
    if (!token_is(before, ",")) return false;
    int start = statement_start(names, index), depth = 0;
    for (int i = start; i < index; i++)
        depth += token_is(token_at(names, i), "(") - token_is(token_at(names, i), ")");
    return depth == 0 && token_at(names, start)->kind == TOKEN_WORD &&
           token_at(names, start + 1)->kind == TOKEN_WORD;
}

static bool statement_has(const Names *names, int index, const char *words) {
    for (int i = statement_start(names, index); i < index; i++) {
        if (token_among(token_at(names, i), words)) return true;
    }
    return false;
}

char *names_local_array(const Names *names, int number) {
    const Item *function = function_around(names, number);
    const SourceLine *line = source_lines_get(names->lines, number);
    if (!function) return NULL;
    g_autofree char *text = g_strndup(line->at, (gsize)line->length);
    g_autoptr(GArray) words = tokens_split(text, false);
    g_autofree char *found = NULL;
    for (int i = function->body; i < function->last; i++) {
        if (!declares_array(names, i) || statement_has(names, i, "__shared__ static")) continue;
        g_autofree char *name = token_text(token_at(names, i));
        bool on_line = false;
        for (guint k = 0; k < words->len; k++)
            on_line |= token_is(&g_array_index(words, Token, k), name);
        // With two such arrays on the line, a name would be a guess.
        if (on_line && found && !g_str_equal(found, name)) return NULL;
        if (on_line && !found) found = g_steal_pointer(&name);
    }
    return g_steal_pointer(&found);
}

// The number that a macro or a constant stands for, or 0.
static gint64 named_number(const Names *names, const char *name) {
    for (int i = 0; i < (int)names->outline->tokens->len; i++) {
        const Token *token = token_at(names, i);
        if (token->kind == TOKEN_DIRECTIVE) {
            g_autofree char *text = token_text(token);
            g_autoptr(GArray) words = tokens_split(text + 1, false);
            const Token *word = (const Token *)(void *)words->data;
            if (words->len == 3 && token_is(word, "define") && token_is(word + 1, name))
                return g_ascii_strtoll(word[2].at, NULL, 0);
        } else if (token_is(token, name) && token_is(token_at(names, i + 1), "=") &&
                   token_among(token_at(names, i + 3), "; ,")) {
            return g_ascii_strtoll(token_at(names, i + 2)->at, NULL, 0);
        }
    }
    return 0;
}

// Reads an extent that is a sum of numbers and names, such as TILE + 1, and moves *index past its
// bracket. Gives 0 for any other.
static gint64 read_extent(const Names *names, int *index) {
    gint64 sum = 0;
    bool plain = true;
    for ((*index)++; *index < (int)names->outline->tokens->len; (*index)++) {
        const Token *token = token_at(names, *index);
        if (token_is(token, "]")) break;
        if (token_is(token, "+")) continue;
        g_autofree char *word = token_text(token);
        gint64 term =
            token->kind == TOKEN_WORD ? named_number(names, word) : g_ascii_strtoll(word, NULL, 0);
        plain &= term > 0 && term < G_MAXINT;
        if (plain) sum += term;
    }
    (*index)++;
    return plain && sum < G_MAXINT ? sum : 0;
}

static int declared_element_bytes(const Names *names, int index) {
    g_autoptr(GString) spelling = g_string_new(NULL);
    for (int i = statement_start(names, index); !declares_array(names, i); i++) {
        const Token *token = token_at(names, i);
        if (token_among(token, "__shared__ __device__ __constant__ extern static volatile const"))
            continue;
        if (spelling->len) g_string_append_c(spelling, ' ');
        g_string_append_len(spelling, token->at, token->length);
    }
    Type type;
    return type_from_name(spelling->str, &type) ? (int)type.size : 0;
}

void names_measure_array(const Names *names, int number, InspectedArray *array) {
    int found = -1;
    for (int i = 0; i < (int)names->outline->tokens->len; i++) {
        if (!token_is(token_at(names, i), array->name) || !declares_array(names, i)) continue;
        if (found < 0 || line_of(names, i) <= number) found = i;
    }
    if (found < 0) return;
    int element_bytes = declared_element_bytes(names, found);
    int index = found + 1, dimensions = 0;
    gint64 slabs = 0, planes = 0, rows = 0, columns = 0, declared = 1;
    for (; token_is(token_at(names, index), "["); dimensions++) {
        slabs = planes;
        planes = rows;
        rows = columns;
        columns = read_extent(names, &index);
        declared = columns <= array->bytes / MAX(declared, 1) ? declared * columns : 0;
    }
    // A type of the source's own is as large as the extents leave it, if that holds what is
    // accessed.
    gint64 share = declared > 0 && array->bytes % declared == 0 ? array->bytes / declared : 0;
    if (element_bytes == 0 && share >= array->element_bytes && share <= G_MAXUINT16)
        element_bytes = (int)share;
    if (element_bytes > 0) array->element_bytes = element_bytes;
    gint64 elements = array->bytes / array->element_bytes;
    // The array's size is the compiler's word, and a knob or a template may have set an extent.
    if (dimensions == 2 && rows > 0 && rows * columns != elements) {
        bool is_square = rows == columns;
        columns = !is_square && elements % rows == 0 ? elements / rows : 0;
    }
    if (dimensions >= 2 && columns > 0 && columns < G_MAXINT && elements % columns == 0)
        array->columns = (int)columns;
    if (declared != elements) return;
    if (planes) array->outer_extents[0] = (int)rows;
    if (slabs) array->outer_extents[1] = (int)planes;
}
