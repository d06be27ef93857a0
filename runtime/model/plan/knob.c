#include "model/plan/knob.h"

static bool is_open_ended(const Knob *knob) {
    bool counts = g_str_equal(knob->name, "size") || g_str_equal(knob->name, "block");
    return counts && knob->plain && knob->values[0].kind == CHOICE_WHOLE;
}

static void add_whole(GArray *values, gint64 whole) {
    Choice choice = choice_whole(whole);
    g_array_append_val(values, choice);
}

GArray *knob_values(const Knob *knob) {
    GArray *values = g_array_new(false, false, sizeof(Choice));
    if (!is_open_ended(knob))
        return g_array_append_vals(values, knob->values, (guint)knob->value_count);
    if (g_str_equal(knob->name, "block")) {
        for (int block = 32; block <= 1024; block *= 2) add_whole(values, block);
        return values;
    }
    gint64 own = knob->values[0].whole;
    for (gint64 divisor = 4096; divisor >= 1; divisor /= 4) {
        if (own >= divisor) add_whole(values, own / divisor);
    }
    // Most kernels take their size as an int.
    if (own <= G_MAXINT32 / 4) add_whole(values, own * 4);
    return values;
}

// A value from --set may lie between the knob's own.
static Choice nearest_beyond(const Knob *knob, double value, int direction) {
    Choice nearest = {CHOICE_NONE};
    double least_gap = G_MAXDOUBLE;
    for (int i = 0; i < knob->value_count; i++) {
        double gap = (choice_number(knob->values[i]) - value) * direction;
        if (gap <= 0 || gap >= least_gap) continue;
        least_gap = gap;
        nearest = knob->values[i];
    }
    return nearest;
}

Choice knob_neighbour(const Knob *knob, Choice value, int direction) {
    const Choice none = {CHOICE_NONE};
    if (is_open_ended(knob) && value.kind == CHOICE_WHOLE) {
        if (direction < 0) return value.whole > 1 ? choice_whole(value.whole / 2) : none;
        return value.whole <= G_MAXINT64 / 2 ? choice_whole(value.whole * 2) : none;
    }
    for (int i = 0; i < knob->value_count; i++) {
        if (!choice_equal(knob->values[i], value)) continue;
        int next = i + direction;
        return next >= 0 && next < knob->value_count ? knob->values[next] : none;
    }
    return nearest_beyond(knob, choice_number(value), direction);
}
