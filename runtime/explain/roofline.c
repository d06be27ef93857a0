#include "explain/roofline.h"

#include "explain/bars.h"

#include <math.h>

bool roofline_is_planned(const Run *run) {
    bool moves = false, computes = false, both = false;
    if (!run->plan) return false;
    FOR_EACH_OP (op, run->plan->program) {
        if (op->watch < WATCH_LABEL) continue;
        moves |= op->bytes > 0 && !(op->flops > 0);
        computes |= op->flops > 0 && !(op->bytes > 0);
        both |= op->bytes > 0 && op->flops > 0;
    }
    return moves && computes && both;
}

static double ridge(const Roofline *roofline) {
    return roofline->gflop_per_s / roofline->gb_per_s;
}

static void set_axes(Roofline *roofline) {
    // The roof should show on both sides of its ridge.
    double least = ridge(roofline) / 4, most = ridge(roofline) * 4;
    double slowest = INFINITY, fastest = roofline->gflop_per_s;
    for (int i = 0; i < roofline->point_count; i++) {
        const RoofPoint *point = &roofline->points[i];
        least = fmin(least, point->flops_per_byte);
        most = fmax(most, point->flops_per_byte);
        slowest = fmin(slowest, point->gflop_per_s);
        fastest = fmax(fastest, point->gflop_per_s);
    }
    roofline->least_per_byte = pow(10, floor(log10(least)));
    roofline->most_per_byte = pow(10, ceil(log10(most)));
    roofline->least_gflops = pow(10, floor(log10(fmin(slowest, fastest / 10))));
    roofline->most_gflops = pow(10, ceil(log10(fastest)));
}

bool roofline_of(const Run *run, Roofline *roofline) {
    *roofline = (Roofline){.is_estimated = run_is_estimated(run)};
    for (int watch = WATCH_LABEL; run_has_data(run) && watch < plan_watch_count(run->plan);
         watch++) {
        Bar bar = bars_one(run, watch);
        if (bar.gb_per_s > 0 && bar.gflop_per_s > 0) {
            roofline->points[roofline->point_count++] =
                (RoofPoint){bar.title, bar.gflop_per_s / bar.gb_per_s, bar.gflop_per_s};
        } else {
            roofline->gb_per_s = fmax(roofline->gb_per_s, bar.gb_per_s);
            roofline->gflop_per_s = fmax(roofline->gflop_per_s, bar.gflop_per_s);
        }
    }
    if (!(roofline->gb_per_s > 0 && roofline->gflop_per_s > 0) || !roofline->point_count)
        return false;
    for (int i = 0; i < roofline->point_count; i++) {
        RoofPoint *point = &roofline->points[i];
        point->share = point->gflop_per_s / roofline_roof(roofline, point->flops_per_byte);
    }
    set_axes(roofline);
    return isfinite(log(roofline->most_per_byte / roofline->least_per_byte)) &&
           isfinite(log(roofline->most_gflops / roofline->least_gflops));
}

double roofline_roof(const Roofline *roofline, double flops_per_byte) {
    return fmin(roofline->gflop_per_s, flops_per_byte * roofline->gb_per_s);
}

double roofline_x(const Roofline *roofline, double flops_per_byte) {
    return log(flops_per_byte / roofline->least_per_byte) /
           log(roofline->most_per_byte / roofline->least_per_byte);
}

double roofline_y(const Roofline *roofline, double gflop_per_s) {
    return log(gflop_per_s / roofline->least_gflops) /
           log(roofline->most_gflops / roofline->least_gflops);
}

char *roofline_caption(const Roofline *roofline) {
    return g_strdup_printf(
        "%s limits: %s GB/s and %s GFLOP/s. They meet at %s flops a byte.",
        roofline->is_estimated ? "Estimated" : "Measured", units_number(roofline->gb_per_s).text,
        units_number(roofline->gflop_per_s).text, units_number(ridge(roofline)).text);
}
