#include "explain/scale.h"

#include <math.h>

Scale scale_linear(double most_ms) {
    bool empty = !(most_ms > 0);
    if (!(most_ms > 1e-6)) most_ms = 1e-3;
    double tick_ms = pow(10, floor(log10(most_ms)) - 1);
    static const double steps[] = {2, 2.5, 2};
    for (int i = 0; most_ms / tick_ms > 5; i++) tick_ms *= steps[i % 3];
    // Ending at a fifth of a tick keeps the longest bar near the full width.
    return (Scale){0, ceil(most_ms / tick_ms * 5) * tick_ms / 5, tick_ms, empty};
}

Scale scale_log(double least_ms, double most_ms) {
    double low_ms =
        pow(10, floor(log10(least_ms > 1e-6 && isfinite(least_ms) ? 0.9 * least_ms : 1e-6)));
    double high_ms = most_ms > 10 * low_ms ? pow(10, ceil(log10(most_ms))) : 10 * low_ms;
    return (Scale){low_ms, high_ms, .empty = !(most_ms > 0)};
}

double scale_place(Scale scale, double ms) {
    if (!(ms > scale.low_ms)) return 0;
    double place = scale.tick_ms > 0 ? ms / scale.high_ms
                                     : log(ms / scale.low_ms) / log(scale.high_ms / scale.low_ms);
    return MIN(place, 1e3);
}

double scale_tick(Scale scale, int index) {
    if (scale.empty) return NAN;
    double ms = scale.tick_ms > 0 ? index * scale.tick_ms : scale.low_ms * pow(10, index);
    return ms <= scale.high_ms * 1.0001 ? ms : NAN;
}

Figure scale_label(double ms) {
    static const char *const units[] = {" ns", " µs", " ms", " s"};
    double value = ms * 1e6;
    size_t unit = 0;
    for (; unit + 1 < G_N_ELEMENTS(units) && value > 999.9; unit++) value /= 1000;
    Figure label;
    g_snprintf(label.text, sizeof label.text, "%.4g%s", value, ms > 0 ? units[unit] : "");
    return label;
}
