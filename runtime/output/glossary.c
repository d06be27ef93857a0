#include "output/glossary.h"

#include "base/text.h"

static bool has_any(const char *lower_text, const char *spellings) {
    g_autofree char *lower = g_ascii_strdown(spellings, -1);
    g_auto(GStrv) words = g_strsplit(lower, ",", -1);
    for (char **word = words; *word; word++) {
        if (text_has_word(lower_text, *word)) return true;
    }
    return false;
}

Glossary glossary_for(const char *text) {
    enum { NAME, SPELLINGS, MEANING, FIELDS };
    Glossary glossary = {g_array_new(false, false, sizeof(Term)), g_string_chunk_new(4096)};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) lines = g_strsplit(text_asset("output/text/glossary.txt"), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", FIELDS);
        if (g_strv_length(fields) < FIELDS) continue;
        Term term = {
            .name = g_string_chunk_insert(glossary.strings, fields[NAME]),
            .meaning = g_string_chunk_insert(glossary.strings, fields[MEANING]),
            .used = has_any(lower, fields[NAME]) || has_any(lower, fields[SPELLINGS]),
        };
        g_array_append_val(glossary.terms, term);
    }
    return glossary;
}

void glossary_clear(Glossary *glossary) {
    g_array_unref(glossary->terms);
    g_string_chunk_free(glossary->strings);
}
