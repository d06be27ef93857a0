// The pieces of all HTML and SVG. Users' text is escaped on its way in.
//
// This folder draws each part of a run once, for reports, notebooks and the site, in the classes of
// text/report.css. The site stores each distinct line once, so lines break between what varies.
#pragma once

#include <glib.h>

// Appends markup, with every argument escaped.
void markup_append(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Text, with its control characters made visible.
void markup_plain(GString *page, const char *text);
// An element that holds only text. Appends nothing if that is empty.
void markup_element(GString *page, const char *tag, const char *classes, const char *text);
