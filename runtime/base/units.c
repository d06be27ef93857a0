#include "base/units.h"

#include <math.h>
#include <string.h>
#include <time.h>

G_GNUC_PRINTF(1, 2) static Figure figure(const char *format, ...) {
    Figure result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Figure units_count(gint64 count) {
    Figure digits = figure("%" G_GINT64_FORMAT, count), grouped = {{0}};
    size_t length = strlen(digits.text), used = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && digits.text[i - 1] != '-' && (length - i) % 3 == 0) grouped.text[used++] = ',';
        grouped.text[used++] = digits.text[i];
    }
    return grouped;
}

Figure units_number(double value) {
    double size = fabs(value);
    if (isnan(value)) return figure("–");
    if (size >= 1e18 || (size > 0 && size < 0.01)) return figure("%.2g", value);
    if (size >= 99.95) return units_count(llround(value));
    return figure("%.*f", size >= 9.995 ? 1 : 2, value);
}

Figure units_time(double ms) {
    if (isnan(ms)) return figure("–");
    if (ms >= 999.5) return figure("%s s", units_number(ms / 1e3).text);
    if (ms >= 0.9995) return figure("%s ms", units_number(ms).text);
    if (ms >= 0.9995e-3) return figure("%s µs", units_number(ms * 1e3).text);
    return ms >= 1e-5 || ms <= 0 ? figure("%.0f ns", ms * 1e6)
                                 : figure("%s ns", units_number(ms * 1e6).text);
}

Figure units_estimate(double ms) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    if (isnan(ms)) return units_time(ms);
    double value = 1e6 * ms;
    size_t unit = 0;
    for (; unit + 1 < G_N_ELEMENTS(units) && value >= 995; unit++) value /= 1000;
    double step = value >= 100 ? pow(10, floor(log10(value)) - 1) : 1;
    if (value >= 9.95 || unit == 0)
        return figure("≈ %.0f %s", step * round(value / step), units[unit]);
    return figure("≈ %.1f %s", value, units[unit]);
}

static Figure scaled(double value, double step, const char *const units[5]) {
    int unit = 0;
    for (; unit < 4 && value >= step; unit++) value /= step;
    return value >= 99.95 ? figure("%.0f%s", value, units[unit])
                          : figure("%.3g%s", value, units[unit]);
}

Figure units_brief(double count) {
    static const char *const units[] = {"", "K", "M", "G", "T"};
    int exponent = 0;
    return scaled(count, frexp(count, &exponent) == 0.5 ? 1024 : 1000, units);
}

Figure units_bytes(double bytes) {
    static const char *const units[] = {" bytes", " KB", " MB", " GB", " TB"};
    return scaled(bytes, 1024, units);
}

Figure units_ratio(double ratio) {
    if (ratio >= 9.95) return figure("%s×", units_count(llround(MIN(ratio, 1e15))).text);
    return figure(ratio >= 1.095 ? "%.1f×" : "%.2f×", ratio);
}

Figure units_word(const char *text) {
    Figure word = {{0}};
    const char *end = NULL;
    g_strlcpy(word.text, text, sizeof word.text);
    g_utf8_validate(word.text, -1, &end);
    word.text[end - word.text] = '\0';
    return word;
}

gint64 clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (gint64)now.tv_sec * 1000000000 + now.tv_nsec;
}

double clock_ms_since(gint64 start_ns) {
    return (double)(clock_ns() - start_ns) / 1e6;
}
