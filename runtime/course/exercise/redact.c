#include "course/exercise/redact.h"

#include "base/text.h"
#include "model/code/tokens.h"

#include <string.h>

#define ADVICE "put it between the lines `-- begin hidden` and `-- end hidden`"

// Past the [[ ]] or [=[ ]=] that starts here; NULL if none does.
static const char *skip_long_bracket(const char *at) {
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[') return NULL;
    g_autofree char *closing = g_strdup_printf("]%.*s]", (int)level, at + 1);
    const char *end = strstr(at + level + 2, closing);
    return end ? end + level + 2 : at + strlen(at);
}

static const char *skip_token(const char *at, TokenKind *kind) {
    bool comment = g_str_has_prefix(at, "--");
    const char *end = skip_long_bracket(comment ? at + 2 : at);
    *kind = comment ? TOKEN_COMMENT : TOKEN_STRING;
    if (end || comment) return end ? end : strchrnul(at, '\n');
    if (*at == '"' || *at == '\'') {
        for (end = at + 1; *end && *end != *at;) end += *end == '\\' && end[1] ? 2 : 1;
        return *end ? end + 1 : end;
    }
    for (end = at; text_is_word_char(*end);) end++;
    *kind = end > at ? TOKEN_WORD : TOKEN_MARK;
    return MAX(end, at + 1);
}

typedef struct {
    const char *text;
    GArray *code, *comments; // Of Token.
    bool *cut;               // For each byte.
} Redaction;

static Redaction redaction_start(const char *text) {
    Redaction redaction = {text, g_array_new(false, false, sizeof(Token)),
                           g_array_new(false, false, sizeof(Token)),
                           g_new0(bool, strlen(text) + 1)};
    for (const char *at = text; *(at += strspn(at, " \t\n\f\v"));) {
        Token token = {.at = at};
        at = skip_token(at, &token.kind);
        token.length = (int)(at - token.at);
        g_array_append_val(token.kind == TOKEN_COMMENT ? redaction.comments : redaction.code,
                           token);
    }
    return redaction;
}

static void redaction_clear(Redaction *redaction) {
    g_array_unref(redaction->code);
    g_array_unref(redaction->comments);
    g_free(redaction->cut);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Redaction, redaction_clear)

// An empty token at the text's start or end, for an index out of range.
static Token code_at(const Redaction *redaction, int index) {
    if (index >= 0 && (guint)index < redaction->code->len)
        return g_array_index(redaction->code, Token, index);
    return (Token){TOKEN_MARK, redaction->text + (index < 0 ? 0 : strlen(redaction->text)), 0};
}

static bool is_among(const Redaction *redaction, int index, const char *words) {
    Token token = code_at(redaction, index);
    return token_among(&token, words);
}

static bool is_cut(const Redaction *redaction, const char *at) {
    return redaction->cut[at - redaction->text];
}

static int line_at(const Redaction *redaction, const char *place) {
    int line = 1;
    for (const char *at = redaction->text; at < place; at++) line += *at == '\n';
    return line;
}

static void cut(Redaction *redaction, const char *from, const char *to) {
    memset(redaction->cut + (from - redaction->text), true, (size_t)(to - from));
}

// The end of the line on which the token ends, if only comments follow it there; else its own end.
static const char *end_with_comments(const Redaction *redaction, int index) {
    Token token = code_at(redaction, index);
    const char *end = token.at + token.length;
    for (const char *at = end, *next = code_at(redaction, index + 1).at; at < next;) {
        if (*at == '\n') return at;
        TokenKind kind;
        at = *at == '-' ? skip_token(at, &kind) : at + 1;
    }
    return end;
}

// A member of a table goes with its comma, and with the comments above and beside it.
static void cut_member(Redaction *redaction, int first, int last) {
    if (!is_among(redaction, first - 1, "{ , ;") || !is_among(redaction, last + 1, "} , ;")) return;
    last += is_among(redaction, last + 1, ", ;");
    cut(redaction, end_with_comments(redaction, first - 1), end_with_comments(redaction, last));
}

static void cut_members(Redaction *redaction) {
    typedef struct {
        int opening;
        bool hidden;
    } LuaTable;
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(LuaTable));
    for (int i = 0; (guint)i < redaction->code->len; i++) {
        if (is_among(redaction, i, "{")) g_array_append_val(open, ((LuaTable){i, false}));
        if (!open->len) continue;
        LuaTable *table = &g_array_index(open, LuaTable, open->len - 1);
        bool sets = is_among(redaction, i + 1, "=");
        table->hidden |=
            sets && is_among(redaction, i, "hidden") && is_among(redaction, i + 2, "true");
        if (sets && is_among(redaction, i, "solution") &&
            code_at(redaction, i + 2).kind == TOKEN_STRING)
            cut_member(redaction, i, i + 2);
        if (!is_among(redaction, i, "}")) continue;
        if (table->hidden) cut_member(redaction, table->opening, i);
        g_array_set_size(open, open->len - 1);
    }
}

static bool cut_regions(Redaction *redaction, const char *path, GError **error) {
    const char *begun = NULL;
    for (guint i = 0; i < redaction->comments->len; i++) {
        const Token *comment = &g_array_index(redaction->comments, Token, i);
        g_autofree char *text = token_text(comment);
        bool begins = g_regex_match_simple("(?i)^--\\s*begin hidden\\b", text, 0, 0);
        bool ends = g_regex_match_simple("(?i)^--\\s*end hidden\\b", text, 0, 0);
        if (ends && !begun) {
            return error_at(error, path, line_at(redaction, comment->at),
                            "there is no `-- begin hidden` before this");
        }
        if (begins && !begun) begun = comment->at;
        if (!ends) continue;
        while (begun > redaction->text && strchr(" \t", begun[-1])) begun--;
        bool whole_lines = begun == redaction->text || begun[-1] == '\n';
        const char *end = comment->at + comment->length;
        cut(redaction, g_steal_pointer(&begun), end + (whole_lines && *end));
    }
    return !begun || error_at(error, path, line_at(redaction, begun),
                              "there is no `-- end hidden` after this");
}

// A variable or function that only the cuts used holds a part of them. A name that is set and then
// never mentioned again is taken for one.
static bool serves_only_cuts(const Redaction *redaction, int index) {
    Token name = code_at(redaction, index);
    g_autofree char *word = token_text(&name);
    int kept = 0, gone = 0;
    for (int i = 0; (guint)i < redaction->code->len; i++) {
        if (i == index || !is_among(redaction, i, word)) continue;
        bool is_key = is_among(redaction, i + 1, "=") && is_among(redaction, i - 1, "{ , ;");
        if (is_cut(redaction, code_at(redaction, i).at)) {
            gone += !is_key;
        } else {
            kept++;
        }
    }
    return gone > 0 && kept == 0;
}

static bool is_declared(const Redaction *redaction, int index, int depth) {
    if (code_at(redaction, index).kind != TOKEN_WORD || is_among(redaction, index, "function"))
        return false;
    bool is_assigned = depth == 0 && is_among(redaction, index + 1, "=");
    return is_assigned || is_among(redaction, index - 1, "local function");
}

static bool check_leftovers(const Redaction *redaction, const char *path, GError **error) {
    for (int i = 0, depth = 0; (guint)i < redaction->code->len; i++) {
        Token token = code_at(redaction, i);
        depth += token_is(&token, "{") - token_is(&token, "}");
        if (is_cut(redaction, token.at) || !is_declared(redaction, i, depth) ||
            !serves_only_cuts(redaction, i))
            continue;
        return error_at(error, path, line_at(redaction, token.at),
                        "%.*s serves only what is hidden, and would be handed out; " ADVICE,
                        token.length, token.at);
    }
    return true;
}

static char *what_is_left(const Redaction *redaction) {
    GString *left = g_string_new(NULL);
    for (const char *at = redaction->text; *at; at++) {
        if (!is_cut(redaction, at)) g_string_append_c(left, *at);
    }
    return g_string_free(left, false);
}

// The text was cut without running it, so only running the result shows that the cuts were right.
static bool check_result(const Exercise *exercise, const char *text, GError **error) {
    const char *path = exercise->experiment->path;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Experiment) experiment = experiment_open_text(path, text, &failure);
    g_autoptr(Exercise) copy = experiment ? exercise_of(experiment, &failure) : NULL;
    if (!copy) {
        return error_at(error, path, exercise->line,
                        "without its hidden parts the script no longer opens (%s)",
                        failure->message);
    }
    if (copy->solution) {
        return error_at(error, path, exercise->solution_line,
                        "solution is not a plain string, so it cannot be cut out; " ADVICE);
    }
    for (const Test *test = exercise->tests; test < exercise->tests + exercise->test_count;
         test++) {
        bool stays = false;
        for (int i = 0; i < copy->test_count; i++)
            stays |= g_str_equal(copy->tests[i].name, test->name);
        if (stays != test->hidden) continue;
        return error_at(
            error, path, test->line,
            stays ? "the hidden test \"%s\" is made by code, so it cannot be cut out; " ADVICE
                  : "the test \"%s\" would be cut out, though it is not hidden",
            test->name);
    }
    return true;
}

char *redact_script(const Exercise *exercise, GError **error) {
    const char *path = exercise->experiment->path;
    bool any_public = false;
    for (int i = 0; i < exercise->test_count; i++) any_public |= !exercise->tests[i].hidden;
    if (!any_public) {
        error_at(error, path, exercise->line, "every test is hidden, and students need one to run");
        return NULL;
    }
    g_auto(Redaction) redaction = redaction_start(exercise->experiment->text);
    if (!cut_regions(&redaction, path, error)) return NULL;
    cut_members(&redaction);
    g_autofree char *text = what_is_left(&redaction);
    bool clean = check_result(exercise, text, error) && check_leftovers(&redaction, path, error);
    return clean ? g_steal_pointer(&text) : NULL;
}
