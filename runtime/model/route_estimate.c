#include "model/route_estimate.h"

#include "model/route/plan_route.h"
#include "model/run.h"

#include <math.h>

struct RouteEstimate {
    Times times[SIDE_COUNT];
    Capture written[SIDE_COUNT]; // A program's calls and stopwatches; otherwise empty.
    OpEstimate *ops;
};

void route_estimate_free(RouteEstimate *estimate) {
    if (!estimate) return;
    for (RouteSide side = 0; side < SIDE_COUNT; side++) {
        times_clear(&estimate->times[side]);
        capture_clear(&estimate->written[side]);
    }
    g_free(estimate->ops);
    g_free(estimate);
}

// A plan under the toggles has no allocations, so their bars come from the program as written.
static void add_calls_between(Times *times, const json_t *between) {
    times_read(times, between);
    GArray *route = times->samples_ns[COLUMN_STOPWATCH][WATCH_TOTAL];
    for (int watch = WATCH_ALLOCATION; route && watch < WATCH_COUNT; watch++) {
        const GArray *samples = times->samples_ns[COLUMN_STOPWATCH][watch];
        if (samples) g_array_index(route, gint64, 0) += g_array_index(samples, gint64, 0);
    }
}

// A plan holds only the start of a program as written, so the worker walks its log instead.
static void read_written(RouteEstimate *estimate, const Capture *capture) {
    for (RouteSide side = 0; side < SIDE_COUNT; side++) {
        const json_t *walked = json_array_get(json_object_get(capture->estimate, "sides"), side);
        capture_read(&estimate->written[side], walked);
        if (capture->as_written) {
            times_clear(&estimate->times[side]);
            times_read(&estimate->times[side], walked);
        } else {
            add_calls_between(&estimate->times[side], json_object_get(walked, "beside_replay"));
        }
    }
}

void run_update_estimate(Run *run) {
    g_clear_pointer(&run->estimate, route_estimate_free);
    if (!run->card || !run->plan || (run->plan->captured && !run->capture.present)) return;
    bool has_kernels = run->inspection && *run->inspection->estimate.card;
    if (run->source != SOURCE_CPU && !has_kernels) return;
    if (run->capture.on_standin && !run->capture.estimate) return;
    RouteEstimate *estimate = g_new0(RouteEstimate, 1);
    estimate->ops = g_new(OpEstimate, (gsize)run->plan->program.count + 1);
    plan_route_walk(run->plan, run->report, run->inspection, run->card, estimate->times,
                    estimate->ops);
    if (run->capture.present) read_written(estimate, &run->capture);
    run->estimate = estimate;
}

bool run_is_estimated(const Run *run) {
    return run && run->estimate && run->source == SOURCE_CPU && run->goal & 1U << PRODUCT_TIMES;
}

// `sides` has a figure from each walk.
static Stats unite_sides(const double sides[SIDE_COUNT]) {
    const double rounding_ms = 1e-4;
    double likely = sides[SIDE_LIKELY];
    if (!(fabs(sides[SIDE_PROBE] - likely) <= rounding_ms)) return stats_of_samples(NULL);
    return (Stats){likely, fmin(likely, fmin(sides[SIDE_LOW], sides[SIDE_HIGH])),
                   fmax(likely, fmax(sides[SIDE_LOW], sides[SIDE_HIGH])), 1, .estimated = true};
}

Stats run_estimated_stats(const Run *run, Column column, int watch) {
    if (!run || !run->estimate) return stats_of_samples(NULL);
    double sides[SIDE_COUNT];
    for (RouteSide side = 0; side < SIDE_COUNT; side++)
        sides[side] = times_stats(&run->estimate->times[side], column, watch).median_ms;
    return unite_sides(sides);
}

BarEstimate run_estimate(const Run *run, int watch) {
    Stats stopwatch = run_estimated_stats(run, COLUMN_STOPWATCH, watch);
    Stats busy = run_estimated_stats(run, COLUMN_BUSY, watch);
    Stats ranged = stopwatch.count ? stopwatch : busy;
    return (BarEstimate){stopwatch.median_ms, busy.median_ms, ranged.low_ms,
                         ranged.high_ms,      busy.low_ms,    busy.high_ms};
}

OpEstimate run_op_estimate(const Run *run, const Op *op) {
    if (!run || !run->estimate || !plan_has_in_program(run->plan, op))
        return (OpEstimate){NAN, NAN, NAN, NAN};
    return run->estimate->ops[op - run->plan->program.ops];
}

const char *run_estimate_card(const Run *run) {
    return run && run->estimate ? run->card->name : NULL;
}

double run_card_figure(const Run *run, const char *name, double x) {
    return run && run->card ? card_route(run->card, name, x) : NAN;
}

Stats run_shown_stats(const Run *run, Column column, int watch) {
    if (!run) return stats_of_samples(NULL);
    if (!run_is_estimated(run) || watch == WATCH_HOST) return run_stats(run, column, watch);
    return run_estimated_stats(run, column, watch);
}

double run_shown_ms(const Run *run, Column column, int watch) {
    return run_shown_stats(run, column, watch).median_ms;
}

Figure run_time_text(const Run *run, double ms) {
    return run_is_estimated(run) ? units_estimate(ms) : units_time(ms);
}

static bool is_whole(const Run *run) {
    FOR_EACH_OP (op, run->plan->program) {
        if (isnan(run_op_estimate(run, op).busy_ms)) return false;
    }
    return true;
}

const Trace *run_shown_trace(const Run *run) {
    if (!run_is_estimated(run) || !is_whole(run)) return &run->times.trace;
    return &run->estimate->times[SIDE_LIKELY].trace;
}

// `array` and `member` are offsets: of an array in a Capture, and of a time in its elements.
static Stats written_figure(const Run *run, size_t array, guint index, size_t member) {
    double sides[SIDE_COUNT];
    for (RouteSide side = 0; side < SIDE_COUNT; side++) {
        GArray *list = G_STRUCT_MEMBER(GArray *, &run->estimate->written[side], array);
        if (!list || index >= list->len) return stats_of_samples(NULL);
        const char *element = list->data + (gsize)index * g_array_get_element_size(list);
        sides[side] = G_STRUCT_MEMBER(double, element, member);
    }
    return unite_sides(sides);
}

Stopwatch run_shown_stopwatch(const Run *run, guint index) {
    static const size_t times[] = {
        offsetof(Stopwatch, reading_ms),   offsetof(Stopwatch, median_ms),
        offsetof(Stopwatch, kernel_ms),    offsetof(Stopwatch, copy_ms),
        offsetof(Stopwatch, overrun_ms),   offsetof(Stopwatch, inherited_ms),
        offsetof(Stopwatch, first_use_ms), offsetof(Stopwatch, host_ms)};
    const size_t array = offsetof(Capture, stopwatches);
    Stopwatch watch = g_array_index(run->capture.stopwatches, Stopwatch, index);
    if (!run_is_estimated(run)) return watch;
    watch.range = written_figure(run, array, index, times[0]);
    if (!watch.range.count) return watch;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        G_STRUCT_MEMBER(double, &watch, times[i]) =
            written_figure(run, array, index, times[i]).median_ms;
    return watch;
}

CapturedCall run_shown_call(const Run *run, guint index) {
    const size_t array = offsetof(Capture, calls);
    CapturedCall call = g_array_index(run->capture.calls, CapturedCall, index);
    if (!run_is_estimated(run)) return call;
    call.call_ms = written_figure(run, array, index, offsetof(CapturedCall, call_ms)).median_ms;
    call.busy_ms = written_figure(run, array, index, offsetof(CapturedCall, busy_ms)).median_ms;
    return call;
}
