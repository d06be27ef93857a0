#include "screen/glyphs.h"

#include <stdbool.h>
#include <string.h>
#include <wchar.h>

int glyphs_char_width(gunichar c) {
    int width = wcwidth((wchar_t)c);
    // Outside UTF-8 locales wcwidth knows only ASCII, and every other character gets one stand-in.
    return width < 0 ? 1 : width;
}

int glyphs_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) width += glyphs_char_width(g_utf8_get_char(text));
    return width;
}

char glyphs_ascii(gunichar c) {
    static const struct {
        char plain;
        const char *glyphs;
    } table[] = {
        {'#', "█▉▊▋■▇▆▅"}, {'|', "▌▍▎▏│┃┆├┤"}, {'=', "▓"},  {'%', "▒"},  {'.', "░·…⋯"},
        {'-', "─━–−—"},    {'+', "┬┴└┌┐┘✓"},   {'x', "×✗"}, {'<', "←◀"}, {'>', "→▸▶↪"},
        {'^', "↑▲"},       {'v', "↓"},         {'o', "●▄"}, {'u', "µ"},  {'~', "±≈"},
        {'"', "▀“”"},      {'\'', "‘’"},       {'*', "◆"},  {':', "◐○"}, {'_', "▁▂▃"},
        {'/', "╱"},        {'O', "□"},         {'A', "△"},
    };
    if (c < 0x80) return (char)c;
    if (c >= 0x2800 && c <= 0x28FF) return '.';
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (g_utf8_strchr(table[i].glyphs, -1, c)) return table[i].plain;
    }
    char text[8] = {0};
    g_unichar_to_utf8(c, text);
    g_autofree char *plain = g_str_to_ascii(text, "C");
    return (char)(g_ascii_isgraph(*plain) ? *plain : '?');
}

char *glyphs_ascii_text(const char *text) {
    GString *plain = g_string_sized_new(strlen(text));
    for (; *text; text = g_utf8_next_char(text))
        g_string_append_c(plain, glyphs_ascii(g_utf8_get_char(text)));
    return g_string_free(plain, false);
}

char *glyphs_spell_keys(const char *text) {
    static const char *const spellings[][2] = {
        {"←→", "Left/Right"},  {"↑↓", "Up/Down"},        {"← →", "Left Right"},
        {"↑ ↓", "Up Down"},    {"ress →", "ress Right"}, {"ress ←", "ress Left"},
        {"ress ↑", "ress Up"}, {"ress ↓", "ress Down"},  {"↑ and ↓", "Up and Down"},
    };
    GString *spelt = g_string_new(text);
    for (size_t i = G_N_ELEMENTS(spellings); i-- > 0;)
        g_string_replace(spelt, spellings[i][0], spellings[i][1], 0);
    return g_string_free(spelt, false);
}

gunichar glyphs_column(int eighths) {
    return (gunichar)(0x2580 + CLAMP(eighths, 1, 8));
}

gunichar glyphs_block(int eighths) {
    return (gunichar)(0x2590 - CLAMP(eighths, 1, 8));
}
