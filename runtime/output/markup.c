#include "output/markup.h"

#include "base/text.h"

void markup_append(GString *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    g_string_append(page, valid);
}

void markup_element(GString *page, const char *tag, const char *classes, const char *text) {
    g_autofree char *printable = text_printable(text, true);
    if (*text) markup_append(page, "<%s class=\"%s\">%s</%s>\n", tag, classes, printable, tag);
}

void markup_open_svg(GString *page, int height, const char *label) {
    markup_append(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", SVG_WIDTH,
                  height, label);
}

void markup_text(GString *page, double x, double y, const char *classes, const char *text) {
    g_autofree char *printable = text_printable(text, false);
    markup_append(page, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">%s</text>\n", x, y, classes,
                  printable);
}
