#include "output/web/markup.h"

#include "base/text.h"

void markup_append(GString *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    g_string_append(page, valid);
}

void markup_plain(GString *page, const char *text) {
    g_autofree char *printable = text_printable(text, true);
    markup_append(page, "%s", printable);
}

void markup_element(GString *page, const char *tag, const char *classes, const char *text) {
    if (!*text) return;
    markup_append(page, "<%s class=\"%s\">", tag, classes);
    markup_plain(page, text);
    markup_append(page, "</%s>\n", tag);
}
