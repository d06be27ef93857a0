// The pieces that the report's HTML and SVG are made of. Users' text is escaped on its way in.
#pragma once

#include <glib.h>

enum { SVG_WIDTH = 760 };

// Appends markup, with every argument escaped.
void markup_append(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
// An element that holds only text. Appends nothing if that is empty.
void markup_element(GString *page, const char *tag, const char *classes, const char *text);

// The caller closes it. `label` is for a screen reader.
void markup_open_svg(GString *page, int height, const char *label);
void markup_text(GString *page, double x, double y, const char *classes, const char *text);
