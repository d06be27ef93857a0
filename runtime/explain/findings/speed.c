#include "explain/findings/speed.h"

#include "explain/bars.h"
#include "explain/verdict.h"

#include <math.h>

enum { WARP = 32 };

static const int copy_watches[] = {WATCH_COPY_IN, WATCH_COPY_OUT};

static double route_ms(const Run *run) {
    return run_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL);
}

// A script that labels its launches is asking about them, and the copies cost each the same.
static bool compares_kernels(const Run *run) {
    return !run->plan->captured && plan_watch_count(run->plan) >= WATCH_LABEL + 2;
}

void find_copies_dominate(const Run *run, Findings *findings) {
    double copies_ms = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(copy_watches); i++)
        copies_ms += fmax(run_ms(run, COLUMN_STOPWATCH, copy_watches[i]), 0);
    double share = copies_ms / (copies_ms + run_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL));
    // A stopwatch that waited for other work would blame the copies for it.
    bool sound = verdict_trusts(run, WATCH_KERNEL) && !bars_one(run, WATCH_COPY_IN).caveat &&
                 !bars_one(run, WATCH_COPY_OUT).caveat;
    if (!sound || !(share >= 0.7)) return;
    findings_add(findings,
                 (Finding){.text = g_strdup_printf("Copies take %.0f%% of the GPU route.",
                                                   MIN(100 * share, 99)),
                           .advice = {ACTION_FLIP, TOGGLE_TRANSFERS, "keep the data on the GPU"},
                           .saves_ms = copies_ms,
                           .bar_ms = route_ms(run),
                           .minor = compares_kernels(run)});
}

void find_pageable_copy(const Run *run, Findings *findings) {
    double bus_gbs = bars_bus_gbs(run), saves_ms = 0, most_ms = 0;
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
    char *text =
        g_strdup_printf("While busy, the %s moves %s GB/s on a bus that carries %s.", worst.title,
                        units_number(worst.gb_per_s).text, units_number(bus_gbs).text);
    // An unwaited route reads shorter than the work that it queued.
    double bar_ms = fmax(route_ms(run), run_ms(run, COLUMN_BUSY, WATCH_TOTAL));
    findings_add(findings,
                 (Finding){.text = text,
                           .advice = {ACTION_FLIP, TOGGLE_PINNED, "pin the host's memory"},
                           .saves_ms = saves_ms,
                           .bar_ms = bar_ms,
                           .minor = compares_kernels(run)});
}

static const Op *largest_timed_launch(const Plan *plan) {
    const Op *largest = NULL;
    FOR_EACH_OP (op, plan->program) {
        if (op_is_timed_launch(op) && (!largest || op_threads(op) > op_threads(largest)))
            largest = op;
    }
    return largest;
}

static char *few_threads(double threads, double capacity) {
    double percent = 100 * threads / capacity;
    return g_strdup_printf(
        "%s %s %s%.*f%% of the %s that this GPU holds.", units_count((gint64)threads).text,
        threads == 1 ? "thread fills" : "threads fill", percent < 0.1 ? "under " : "", percent < 10,
        MAX(percent, 0.1), units_count((gint64)capacity).text);
}

// This much is true of every card, so it needs none.
static void find_thin_blocks(const Run *run, const Op *launch, Findings *findings) {
    double lanes = (double)launch->block[0] * (double)launch->block[1] * (double)launch->block[2];
    if (2 * lanes > WARP || op_threads(launch) < WARP * lanes) return;
    char *text = g_strdup_printf("A block of %.0f uses %.0f of a warp's 32 lanes, and the rest sit "
                                 "idle. Use larger blocks.",
                                 lanes, lanes);
    findings_add_at(findings, run, launch, (Finding){.text = text, .saves_ms = NAN, .bar_ms = NAN});
}

void find_gpu_underfilled(const Run *run, Findings *findings) {
    const Op *launch = largest_timed_launch(run->plan);
    double capacity = (double)run->device.sms * run->device.threads_per_sm;
    if (!launch || verdict_of(run) == RESULT_FAILED) return;
    if (capacity <= 0) {
        find_thin_blocks(run, launch, findings);
        return;
    }
    Occupancy occupancy = device_occupancy(
        &run->device, launch_needs(report_kernel(run->report, launch->name), launch));
    double lanes = (double)launch->block[0] * (double)launch->block[1] * (double)launch->block[2];
    double running = 0;
    Finding finding = {.bar_ms = run_ms(run, COLUMN_STOPWATCH, launch->watch)};
    if (op_threads(launch) < capacity / 4) {
        running = op_threads(launch);
        finding.text = few_threads(running, capacity);
        finding.advice = (Advice){ACTION_GROW_SIZE, .purpose = "give it more work"};
    } else if (lanes < WARP) {
        running = lanes * occupancy.blocks * run->device.sms;
        finding.text = g_strdup_printf("A block of %.0f uses %.0f of a warp's 32 lanes, so only %s "
                                       "of this GPU's %s threads run at once. Use larger blocks.",
                                       lanes, lanes, units_count((gint64)running).text,
                                       units_count((gint64)capacity).text);
    } else if (occupancy.fraction < 0.5) {
        running = occupancy.fraction * capacity;
        finding.text = g_strdup_printf(
            "Occupancy is %.0f%%, limited by %s: %s of this GPU's %s threads run at once.",
            100 * occupancy.fraction, occupancy.limiter, units_count((gint64)running).text,
            units_count((gint64)capacity).text);
    } else {
        return;
    }
    // Half the threads are enough to hide most waits, and no kernel ends in under some
    // microseconds.
    const double shortest_ms = 0.003;
    double work_ms = run_ms(run, COLUMN_BUSY, launch->watch) - shortest_ms;
    finding.saves_ms = work_ms * (1 - 2 * running / capacity);
    findings_add_at(findings, run, launch, finding);
}

void find_near_floor(const Run *run, Findings *findings) {
    const double short_kernel_ms = 0.010;
    int launches = 0;
    FOR_EACH_OP (op, run->plan->program) launches += op_is_timed_launch(op);
    double busy_ms = run_ms(run, COLUMN_BUSY, WATCH_KERNEL);
    double stopwatch_ms = run_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL);
    bool short_kernels = busy_ms < short_kernel_ms * launches && busy_ms < stopwatch_ms / 2;
    if (!short_kernels || run->plan->cold || !verdict_trusts(run, WATCH_KERNEL)) return;
    char *text = g_strdup_printf(
        "The GPU worked for only %s of the kernel's %s; the rest is the cost of %s.",
        units_time(busy_ms).text, units_time(stopwatch_ms).text,
        launches == 1 ? "a launch and a wait" : "launching");
    // Between labels the floor hides the very difference that is asked about; otherwise it matters
    // only as a part of the route.
    findings_add(findings,
                 (Finding){.text = text,
                           .advice = {ACTION_SHOW_TIMELINE, .purpose = "see the gaps"},
                           .saves_ms = stopwatch_ms - busy_ms,
                           .bar_ms = compares_kernels(run) ? stopwatch_ms : route_ms(run)});
}
