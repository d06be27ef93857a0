#include "source/characters.h"

#include "model/code/origin.h"
#include "model/code/tokens.h"

#include <string.h>

// What text_read leaves for a byte that is not UTF-8.
#define REPLACEMENT "\uFFFD"

// What is wrong with a character and what to do, or NULL for one that may be part of a name.
static char *complaint_of(gunichar c) {
    static const struct {
        gunichar character;
        const char *name, *plain;
    } pasted[] = {
        {U'“', "the curly quote “", "a straight \""},
        {U'”', "the curly quote ”", "a straight \""},
        {U'‘', "the curly quote ‘", "a straight '"},
        {U'’', "the curly quote ’", "a straight '"},
        {U'–', "the dash –", "a minus sign, -,"},
        {U'—', "the dash —", "two minus signs, --,"},
        {U'−', "the sign −", "a minus sign, -,"},
        {U'×', "the sign ×", "a star, *,"},
        {U'∗', "the sign ∗", "a star, *,"},
        {0xA0, "a no-break space", "a plain space"},
        {0x202F, "a narrow no-break space", "a plain space"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pasted); i++) {
        if (pasted[i].character == c)
            return g_strdup_printf("%s is not C; type %s instead", pasted[i].name, pasted[i].plain);
    }
    if (c < 0x80 || !g_unichar_validate(c)) return NULL;
    if (c == g_utf8_get_char(REPLACEMENT))
        return g_strdup("a byte that is not UTF-8 stands in the code; type the line again");
    if (g_unichar_isspace(c))
        return g_strdup_printf("the special space U+%04X is not C; type a plain space instead", c);
    if (g_unichar_type(c) != G_UNICODE_FORMAT) return NULL;
    bool is_space = c == 0x200B || c == 0x2060 || c == 0xFEFF;
    return g_strdup_printf("%s (U+%04X) is not C; it cannot be seen, so type the line again",
                           is_space ? "a zero-width space" : "an invisible character", c);
}

// *offset gets the place of the character in `text`.
static char *first_complaint(const char *text, gsize *offset) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        *offset = (gsize)(token->at - text);
        char *complaint = NULL;
        if (token->kind == TOKEN_MARK)
            complaint = complaint_of(g_utf8_get_char_validated(token->at, token->length));
        // A directive is one token, with code inside it. No directive stands in another, so a
        // letter takes the place of its #.
        if (token->kind == TOKEN_DIRECTIVE && !g_str_has_prefix(token->at, "#error")) {
            g_autofree char *inside = token_text(token);
            gsize inner = 0;
            complaint = first_complaint(g_strdelimit(inside, "#", 'x'), &inner);
            *offset += inner;
        }
        if (complaint) return complaint;
    }
    return NULL;
}

bool characters_check(const char *source, GError **error) {
    gsize offset = 0;
    g_autofree char *complaint = g_str_is_ascii(source) ? NULL : first_complaint(source, &offset);
    if (!complaint) return true;
    int line = 0;
    g_autofree char *file = origin_of_byte(source, offset, &line);
    return error_at(error, file ? file : "source", line, "%s", complaint);
}

static char *warning_at(const char *file, int line) {
    return g_strdup_printf("%s:%d: this line is not UTF-8, so some of its letters are lost; save "
                           "the file as UTF-8",
                           file, line);
}

// A source's comments are left out: many name an author in an old encoding, and do no harm.
char *characters_warning(const char *path, const char *script, const char *source) {
    const char *lost = strstr(script, REPLACEMENT);
    int line = 1;
    for (const char *at = script; lost && at < lost; at++) line += *at == '\n';
    if (lost) return warning_at(path, line);
    if (!strstr(source, REPLACEMENT)) return NULL;
    g_autoptr(GArray) tokens = tokens_split(source, false);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        if (token->kind != TOKEN_STRING || !g_strstr_len(token->at, token->length, REPLACEMENT))
            continue;
        g_autofree char *file = origin_of_byte(source, (gsize)(token->at - source), &line);
        return warning_at(file ? file : path, line);
    }
    return NULL;
}
