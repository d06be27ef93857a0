// The route's estimates beside the shipped recordings, which an H100 measured.
//
// Each kernel is given its measured busy time, so what is tested is all the rest: copies, launches,
// waits, events, streams, graphs and first use. Run with --verbose, it prints the table that
// docs/estimates.md has.
#include "course.h"
#include "course/coverage.h"
#include "explain/bars.h"
#include "explain/verdict.h"
#include "model/plan/waits.h"
#include "support/support.h"

#include <math.h>

// clang-format off
typedef enum {
    SORT_PAGEABLE, SORT_PINNED, SORT_KERNEL, SORT_UNWAITED, SORT_EVENTS, SORT_ROUTE, SORT_STREAMS,
    SORT_COLD, SORT_START_UP, SORT_COUNT,
} BarSort;
// clang-format on

static const char *const sort_names[SORT_COUNT] = {
    "Pageable copies",         "Pinned copies",         "Kernels, waited for",
    "Kernels, not waited for", "Kernels, by events",    "Whole routes",
    "Routes with streams",     "Bars of a new process", "Start-up"};

typedef struct {
    GArray *errors; // Of double: the estimate over the measurement.
    int within;
} RouteErrors;

static BarSort sort_of(const Run *run, int watch) {
    const Plan *plan = run->plan;
    if (watch == WATCH_STARTUP) return SORT_START_UP;
    if (plan->cold) return SORT_COLD;
    if (watch == WATCH_TOTAL) return json_array_size(plan->streams) ? SORT_STREAMS : SORT_ROUTE;
    if (!watch_is_kernel(watch)) return plan->pinned ? SORT_PINNED : SORT_PAGEABLE;
    if (plan->events) return SORT_EVENTS;
    return plan_unwaited(plan, watch) ? SORT_UNWAITED : SORT_KERNEL;
}

static Index3 extents_of(const gint64 *extents) {
    return (Index3){(int)extents[0], (int)extents[1], (int)extents[2]};
}

// An even share of its bar's busy time for each launch.
static void list_launches(const Run *run, GArray *launches, GArray *order) {
    int counts[WATCH_COUNT] = {0};
    FOR_EACH_OP (op, run->plan->program) {
        if (op_is_timed_launch(op)) counts[op->watch]++;
    }
    FOR_EACH_OP (op, run->plan->program) {
        if (!op_is_timed_launch(op)) continue;
        double ms = run_ms(run, COLUMN_BUSY, op->watch) / counts[op->watch];
        TimeEstimate time = {ms > 0, "", ms, ms, ms, ms, .limit = LIMIT_ISSUE, .waves = 1};
        LaunchEstimate launch = {op->name, extents_of(op->grid), extents_of(op->block), 1, time};
        LaunchRun next = {(int)launches->len, 1};
        g_array_append_val(launches, launch);
        g_array_append_val(order, next);
    }
}

static void compare_bars(const Run *recorded, RouteErrors errors[SORT_COUNT]) {
    g_autoptr(GArray) launches = g_array_new(false, false, sizeof(LaunchEstimate));
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(LaunchRun));
    list_launches(recorded, launches, order);
    Inspection measured = {
        .estimate = {recorded->card->name, (LaunchEstimate *)(void *)launches->data,
                     (int)launches->len, (LaunchRun *)(void *)order->data, (int)order->len}};
    Run run = *recorded; // It only borrows.
    run.inspection = &measured;
    run.estimate = NULL;
    run_update_estimate(&run);
    g_autoptr(GArray) bars = bars_of(recorded);
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        BarEstimate estimate = run_estimate(&run, bar->watch);
        double ms = bar->stopwatch.median_ms, ratio = estimate.stopwatch_ms / ms;
        if (!isfinite(ratio)) continue;
        BarSort sort = sort_of(recorded, bar->watch);
        g_array_append_val(errors[sort].errors, ratio);
        errors[sort].within += ms >= estimate.low_ms && ms <= estimate.high_ms;
        g_test_message("bar\t%s\t%s\t%s\t%s\t%.4g\t%.4g", sort_names[sort], recorded->origin->title,
                       keep(settings_describe(recorded->settings, NULL)), bar->title, ms,
                       estimate.stopwatch_ms);
    }
    route_estimate_free(run.estimate);
}

static void compare_lesson(Dispatcher *dispatcher, const char *path,
                           RouteErrors errors[SORT_COUNT]) {
    g_autoptr(Experiment) lesson = experiment_open(path, NULL, NULL);
    for (Cover cover = 0; cover <= COVER_NEIGHBOURS; cover++) {
        g_autoptr(GPtrArray) list = coverage_settings(lesson, cover);
        for (guint i = 0; i < list->len; i++) {
            g_autoptr(Run) run =
                dispatcher_run(dispatcher, lesson, list->pdata[i], SOURCE_RECORDING,
                               GOAL_MEASURE & ~(1U << PRODUCT_INSPECTION));
            g_assert_no_error(run->error);
            g_assert_cmpstr(run->card->name, ==, run->device.name);
            if (!run->capture.as_written && verdict_of(run) != RESULT_FAILED)
                compare_bars(run, errors);
        }
    }
}

static int by_error(const void *first, const void *second) {
    double a = fabs(*(const double *)first - 1), b = fabs(*(const double *)second - 1);
    return (a > b) - (a < b);
}

static double median_error(GArray *ratios) {
    g_array_sort(ratios, by_error);
    return fabs(g_array_index(ratios, double, ratios->len / 2) - 1);
}

TEST("route", estimates_come_near_the_recordings) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    RouteErrors errors[SORT_COUNT];
    for (BarSort sort = 0; sort < SORT_COUNT; sort++)
        errors[sort] = (RouteErrors){g_array_new(false, false, sizeof(double))};
    g_assert_true(course_find(in_source("experiments"), paths, NULL));
    for (guint i = 0; i < paths->len; i++) compare_lesson(dispatcher, paths->pdata[i], errors);
    double medians[SORT_COUNT];
    for (BarSort sort = 0; sort < SORT_COUNT; sort++) {
        g_autoptr(GArray) ratios = errors[sort].errors;
        g_assert_cmpuint(ratios->len, >, 0);
        medians[sort] = median_error(ratios);
        g_test_message("| %s | %u | %.0f%% | %.0f%% |", sort_names[sort], ratios->len,
                       100 * medians[sort], 100.0 * errors[sort].within / ratios->len);
    }
    // The recordings and the profile come from two machines, whose hosts differ.
    for (BarSort sort = 0; sort < SORT_COLD; sort++) g_assert_cmpfloat(medians[sort], <, 0.3);
    for (BarSort sort = SORT_COLD; sort < SORT_COUNT; sort++)
        g_assert_cmpfloat(medians[sort], <, 0.6);
}
