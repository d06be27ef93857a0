#include "output/keyless.h"

#include "base/text.h"

#include <string.h>

static char *replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

static bool names_other_key(const char *sentence, const char *keys) {
    g_autoptr(GRegex) regex = g_regex_new(
        "(?|\\b[Pp]ress(?:ing)? (Tab|Enter|Space|\\S)(?!\\w)|\\b(Tab) (?:to|for|shows)\\b)", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, sentence, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1);
        if (!strstr(keys, key)) return true;
    }
    return false;
}

char *keyless_text(const char *text, const char *keys) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *whole =
        *keys ? replaced(valid, "(Press Tab for|\\bTab to) the\\b", "Open the") : g_strdup(valid);
    GString *kept = g_string_new(NULL);
    for (const char *at = whole, *end; *at; at = end) {
        end = text_next_sentence(at);
        g_autofree char *sentence = g_strndup(at, (gsize)(end - at));
        if (!names_other_key(sentence, keys)) {
            g_string_append(kept, sentence);
            continue;
        }
        g_autofree char *task = replaced(sentence, "^Press \\S+(, then|,? and) (?=[a-z])", "");
        *task = g_ascii_toupper(*task);
        if (!names_other_key(task, keys)) g_string_append(kept, task);
    }
    return g_strchomp(g_string_free(kept, false));
}
