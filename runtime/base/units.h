// Figures as people read them. Each is returned by value, so `units_time(ms).text` can stand in any
// call.
#pragma once

#include <glib.h>

typedef struct {
    char text[40];
} Figure;

Figure units_time(double ms);        // "13.2 µs"; a dash for NaN
Figure units_estimate(double ms);    // "≈ 13 µs", with two digits
Figure units_count(gint64 count);    // "1,000,000"
Figure units_brief(double count);    // "16K", "1.5M"
Figure units_bytes(double bytes);    // "4 MB", in powers of 1,024
Figure units_number(double value);   // Three significant digits, or all the whole ones.
Figure units_ratio(double ratio);    // "1.9×"
Figure units_word(const char *text); // As much of it as fits, in whole characters.

// The steady clock.
gint64 clock_ns(void);
double clock_ms_since(gint64 start_ns);
