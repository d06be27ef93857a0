#include "explain/findings/speed.h"

#include "explain/bars.h"
#include "explain/verdict.h"

#include <math.h>

static const int copy_watches[] = {WATCH_COPY_IN, WATCH_COPY_OUT};

static double route_ms(const Run *run) {
    return run_shown_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL);
}

// A script that labels its launches is asking about them, and the copies cost each the same.
static bool compares_kernels(const Run *run) {
    return !run->plan->captured && plan_watch_count(run->plan) >= WATCH_LABEL + 2;
}

void find_copies_dominate(const Run *run, Findings *findings) {
    double copies_ms = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(copy_watches); i++)
        copies_ms += fmax(run_shown_ms(run, COLUMN_STOPWATCH, copy_watches[i]), 0);
    double share = copies_ms / (copies_ms + run_shown_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL));
    // A stopwatch that waited for other work would blame the copies for it.
    bool sound = verdict_trusts(run, WATCH_KERNEL) && !bars_one(run, WATCH_COPY_IN).caveat &&
                 !bars_one(run, WATCH_COPY_OUT).caveat;
    if (!sound || !(share >= 0.7)) return;
    findings_add(
        findings,
        (Finding){.text = g_strdup_printf("Copies take %s%.0f%% of the GPU route.",
                                          run_is_estimated(run) ? "≈ " : "", MIN(100 * share, 99)),
                  .advice = {ACTION_FLIP, TOGGLE_TRANSFERS, "keep the data on the GPU"},
                  .saves_ms = copies_ms,
                  .bar_ms = route_ms(run),
                  .minor = compares_kernels(run)});
}

void find_pageable_copy(const Run *run, Findings *findings) {
    double bus_gbs = bars_shown_bus_gbs(run), saves_ms = 0, most_ms = 0;
    Bar worst = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(copy_watches) && !run->plan->pinned; i++) {
        Bar bar = bars_one(run, copy_watches[i]);
        double megabytes = bar.gb_per_s * bar.busy.median_ms;
        // Below a megabyte, a copy's fixed cost sets its rate.
        if (!(bar.gb_per_s < 0.6 * bus_gbs) || megabytes < 1) continue;
        double lost_ms = bar.busy.median_ms - megabytes / bus_gbs;
        saves_ms += lost_ms;
        if (lost_ms > most_ms) worst = bar;
        most_ms = fmax(most_ms, lost_ms);
    }
    if (!worst.title) return;
    char *text = g_strdup_printf("While busy, the %s moves %s%s GB/s on a bus that carries %s.",
                                 worst.title, worst.busy.estimated ? "≈ " : "",
                                 units_number(worst.gb_per_s).text, units_number(bus_gbs).text);
    // An unwaited route reads shorter than the work that it queued.
    double bar_ms = fmax(route_ms(run), run_shown_ms(run, COLUMN_BUSY, WATCH_TOTAL));
    findings_add(findings,
                 (Finding){.text = text,
                           .advice = {ACTION_FLIP, TOGGLE_PINNED, "pin the host's memory"},
                           .saves_ms = saves_ms,
                           .bar_ms = bar_ms,
                           .minor = compares_kernels(run)});
}

void find_near_floor(const Run *run, Findings *findings) {
    const double short_kernel_ms = 0.010;
    int launches = 0;
    FOR_EACH_OP (op, run->plan->program) launches += op_is_timed_launch(op);
    double busy_ms = run_shown_ms(run, COLUMN_BUSY, WATCH_KERNEL);
    double stopwatch_ms = run_shown_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL);
    bool short_kernels = busy_ms < short_kernel_ms * launches && busy_ms < stopwatch_ms / 2;
    if (!short_kernels || run->plan->cold || !verdict_trusts(run, WATCH_KERNEL)) return;
    char *text = g_strdup_printf(
        "The GPU %s for only %s of the kernel's %s; the rest is the cost of %s.",
        run_is_estimated(run) ? "would work" : "worked", run_time_text(run, busy_ms).text,
        run_time_text(run, stopwatch_ms).text, launches == 1 ? "a launch and a wait" : "launching");
    // Between labels the floor hides the very difference that is asked about; otherwise it matters
    // only as a part of the route.
    findings_add(findings,
                 (Finding){.text = text,
                           .advice = {ACTION_SHOW_TIMELINE, .purpose = "see the gaps"},
                           .saves_ms = stopwatch_ms - busy_ms,
                           .bar_ms = compares_kernels(run) ? stopwatch_ms : route_ms(run)});
}
