#include "model/code/tokens.h"

#include "base/text.h"

#include <string.h>

static const char *skip_line(const char *at) {
    while (*at && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
    return at;
}

static const char *skip_past(const char *at, const char *ending) {
    const char *end = strstr(at, ending);
    return end ? end + strlen(ending) : at + strlen(at);
}

static const char *skip_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at == quote ? at + 1 : at;
}

static const char *skip_raw_string(const char *quote) {
    size_t length = strcspn(quote + 1, "(\n ");
    if (length > 16 || quote[1 + length] != '(') return skip_quoted(quote);
    char ending[20];
    g_snprintf(ending, sizeof ending, ")%.*s\"", (int)length, quote + 1);
    return skip_past(quote + 1 + length, ending);
}

static const char *skip_directive(const char *at) {
    while (*at && *at != '\n') {
        if (g_str_has_prefix(at, "//")) return skip_line(at);
        if (at[0] == '/' && at[1] == '*') {
            at = skip_past(at + 2, "*/");
        } else if (*at == '"') {
            at = skip_quoted(at);
        } else {
            at += at[0] == '\\' && at[1] ? 2 : 1;
        }
    }
    return at;
}

static const char *skip_token(const char *at, bool starts_line, TokenKind *kind) {
    *kind = TOKEN_COMMENT;
    if (at[0] == '/' && at[1] == '/') return skip_line(at);
    if (at[0] == '/' && at[1] == '*') return skip_past(at + 2, "*/");
    *kind = TOKEN_DIRECTIVE;
    if (*at == '#' && starts_line) return skip_directive(at);
    *kind = TOKEN_STRING;
    if (*at == '"' || *at == '\'') return skip_quoted(at);
    if (at[0] == 'R' && at[1] == '"') return skip_raw_string(at + 1);
    *kind = g_ascii_isdigit(*at) ? TOKEN_NUMBER : text_is_word_char(*at) ? TOKEN_WORD : TOKEN_MARK;
    if (*kind == TOKEN_MARK) {
        for (at++; (*at & 0xC0) == 0x80;) at++;
        return at;
    }
    while (text_is_word_char(*at) || (*kind == TOKEN_NUMBER && (*at == '.' || *at == '\''))) at++;
    return at;
}

GArray *tokens_split(const char *text, bool with_comments) {
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    bool starts_line = true;
    for (const char *at = text; *at;) {
        if (g_ascii_isspace(*at)) {
            starts_line |= *at++ == '\n';
            continue;
        }
        Token token = {.at = at};
        at = skip_token(at, starts_line, &token.kind);
        token.length = (int)(at - token.at);
        if (token.kind != TOKEN_COMMENT) starts_line = false;
        if (token.kind != TOKEN_COMMENT || with_comments) g_array_append_val(tokens, token);
    }
    return tokens;
}

bool token_is(const Token *token, const char *text) {
    return strncmp(token->at, text, (size_t)token->length) == 0 &&
           strlen(text) == (size_t)token->length;
}

bool token_among(const Token *token, const char *words) {
    for (const char *word = words; *word;) {
        size_t length = strcspn(word, " ");
        if (length == (size_t)token->length && memcmp(word, token->at, length) == 0) return true;
        word += length + (word[length] == ' ');
    }
    return false;
}

char *token_text(const Token *token) {
    return g_strndup(token->at, (gsize)token->length);
}

char *token_directive_word(const Token *token, int index) {
    if (token->kind != TOKEN_DIRECTIVE) return g_strdup("");
    const char *end = token->at + 1, *start = end;
    for (int i = 0; i <= index; i++) {
        start = end + strspn(end, " \t");
        for (end = start; text_is_word_char(*end);) end++;
    }
    return g_strndup(start, (gsize)(end - start));
}

char *token_included(const Token *token, bool *quoted) {
    g_autofree char *directive = token_directive_word(token, 0);
    if (!g_str_equal(directive, "include")) return NULL;
    const char *open = token->at + strcspn(token->at, "<\"\n");
    if (*open != '<' && *open != '"') return NULL;
    if (quoted) *quoted = *open == '"';
    return g_strndup(open + 1, strcspn(open + 1, ">\"\n"));
}
