#include "source/confine.h"

#include "base/text.h"
#include "model/code/tokens.h"

#include <string.h>

// No token starts with it, so the compiler stops at the line unless an #if leaves that out.
enum { DEFUSED = '@' };

static bool is_blank(char c) {
    return c != '\n' && (guchar)c <= ' ';
}

// Joins each continued line to the next, and makes up the count with empty lines after it. No
// backslash is left at a line's end, and no control character but the line feed.
static char *join_lines(const char *text) {
    GString *joined = g_string_new(NULL);
    gsize line_start = 0;
    int owed = 0;
    for (const char *at = text; *at; at++) {
        if (*at != '\n') {
            g_string_append_c(joined, is_blank(*at) ? ' ' : *at);
            continue;
        }
        gsize end = joined->len;
        while (end > line_start && joined->str[end - 1] == ' ') end--;
        owed++;
        if (end > line_start && joined->str[end - 1] == '\\') {
            g_string_truncate(joined, end - 1);
            continue;
        }
        for (; owed > 0; owed--) g_string_append_c(joined, '\n');
        line_start = joined->len;
    }
    return g_string_free(joined, false);
}

static bool stays_in_folder(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    return *name != '/' && !g_strv_contains((const char *const *)parts, "..");
}

// Blanks every #include that is plain to see, and lists those with a harmless name in `headers`.
static void lift_includes(char *text, GString *headers) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        g_autofree char *word = token_directive_word(token, 0);
        g_autofree char *header = token_included(token, NULL);
        if (!g_str_has_prefix(word, "include")) continue;
        if (header && g_regex_match_simple("\\A[\\w./]+\\z", header, G_REGEX_RAW, 0) &&
            stays_in_folder(header))
            g_string_append_printf(headers, "#include <%s>\n", header);
        for (char *at = text + (token->at - text); at < token->at + token->length; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

// Only blanks and comments may stand before a directive on its line. What is not ASCII may be a
// blank or a line's end to some reader.
static bool may_start_directive(const char *text, const char *at) {
    while (at > text && at[-1] == ' ') at--;
    if (at == text || at[-1] == '\n' || (guchar)at[-1] > '~') return true;
    return at - text >= 2 && at[-1] == '/' && at[-2] == '*';
}

// Exactly what extract_line_mark writes, with no escape that could spell a slash or a dot.
static bool is_safe_mark(const char *at) {
    static const char start[] = "#line ";
    if (!g_str_has_prefix(at, start)) return false;
    const char *quote = at + strlen(start) + strspn(at + strlen(start), "0123456789");
    if (!g_str_has_prefix(quote, " \"")) return false;
    const char *end = quote + 2;
    while (*end && *end != '"' && *end != '\n') {
        if (*end == '\\' && end[1] != '\\' && end[1] != '"') return false;
        end += *end == '\\' ? 2 : 1;
    }
    g_autofree char *name = g_strndup(quote + 2, (gsize)(end - quote - 2));
    return g_str_has_prefix(end, "\"\n") && stays_in_folder(g_strdelimit(name, "\\", '/'));
}

static bool is_harmless(const char *hash) {
    Token name = {TOKEN_WORD, hash + 1 + strspn(hash + 1, " "), 0};
    if (*name.at == '\n') return true;
    while (text_is_word_char(name.at[name.length])) name.length++;
    return token_among(&name,
                       "define undef if ifdef ifndef elif else endif pragma error warning") ||
           is_safe_mark(hash);
}

static void defuse_directives(char *text) {
    for (char *at = text; *at; at++) {
        bool is_other_spelling = g_str_has_prefix(at, "%:") || g_str_has_prefix(at, "?\?=");
        if ((*at != '#' && !is_other_spelling) || !may_start_directive(text, at)) continue;
        if (is_other_spelling || !is_harmless(at)) *at = DEFUSED;
    }
}

char *confine_source(const char *device) {
    g_autofree char *text = join_lines(device);
    GString *source = g_string_new(NULL);
    lift_includes(text, source);
    defuse_directives(text);
    g_autoptr(GString) body = g_string_new(text);
    // NVRTC lets nobody redefine these, so they are renamed.
    g_string_replace(body, "__has_include", "__ww_lacks", 0);
    g_string_replace(body, "__has_embed", "__ww_lacks", 0);
    g_string_append(source, text_asset("source/text/confined.h"));
    return g_string_free(g_string_append(source, body->str), false);
}
