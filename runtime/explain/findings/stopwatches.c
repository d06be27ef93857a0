#include "explain/findings/stopwatches.h"

#include "explain/bars.h"
#include "explain/findings/program.h"
#include "explain/unfair_launch.h"
#include "explain/verdict.h"
#include "model/plan/waits.h"

#include <math.h>

static Figure shown(const Run *run, Column column, int watch) {
    return stats_text(run_shown_stats(run, column, watch));
}

static bool was_timed(const Run *run, Column column, int watch) {
    return run_shown_stats(run, column, watch).count > 0;
}

void find_events_on_host(const Run *run, Findings *findings) {
    find_program_events_on_host(run, findings);
    Bar host = bars_one(run, WATCH_HOST);
    if (!host.caveat || !host.stopwatch.count || !host.busy.count) return;
    bool near = host.stopwatch.median_ms > host.busy.median_ms / 2;
    char *text = g_strdup_printf(
        near ? "CUDA events timed the host code. They read %s, near the true %s, only because the "
               "GPU was idle."
             : "CUDA events timed the host code at %s, but it took %s: they waited in the GPU's "
               "queue.",
        units_time(host.stopwatch.median_ms).text, units_time(host.busy.median_ms).text);
    findings_add_at(
        findings, run, ops_find(run->plan->program, OP_HOST),
        (Finding){.text = text, .advice = {ACTION_FLIP, TOGGLE_TIMER, "use the clock"}});
}

// NULL where a damaged recording names no op.
static const Op *op_at(const Run *run, int place) {
    return place >= 0 && place < run->plan->program.count ? &run->plan->program.ops[place] : NULL;
}

// With streams only the whole route has a stopwatch.
static int unwaited_watch(const Run *run) {
    int watch = plan_unwaited(run->plan, WATCH_KERNEL) ? WATCH_KERNEL : WATCH_TOTAL;
    bool unwaited = plan_unwaited(run->plan, watch) && was_timed(run, COLUMN_STOPWATCH, watch);
    return unwaited && !verdict_refused(run) ? watch : WATCH_NONE;
}

static const Advice WAIT = {ACTION_FLIP, TOGGLE_SYNC, "wait"};

void find_queue_full(const Run *run, Findings *findings) {
    FullQueue queue = run_shown_trace(run)->queue;
    if (queue.launches <= 0) return;
    char *text = g_strdup_printf(
        "The first %s launches returned in %s each. Then the GPU's queue was full, and each later "
        "one took %s, waiting for an earlier kernel to end.",
        units_count(queue.launches).text, run_time_text(run, (double)queue.usual_ns / 1e6).text,
        run_time_text(run, (double)queue.held_ns / 1e6).text);
    // A stopwatch that waits for the last kernel reads the same either way.
    bool misleads = unwaited_watch(run) != WATCH_NONE;
    findings_add_at(findings, run, op_at(run, queue.op),
                    (Finding){.text = text,
                              .advice = misleads ? WAIT : (Advice){ACTION_NONE},
                              .minor = !misleads});
}

static const Op *first_timed_launch(const Plan *plan) {
    FOR_EACH_OP (op, plan->program) {
        if (op_is_timed_launch(op)) return op;
    }
    return NULL;
}

// The first call after a launch's stopwatch that has to wait for the GPU.
static const Op *next_blocking_copy(const Plan *plan) {
    const Op *launch = first_timed_launch(plan);
    FOR_EACH_OP (op, plan->program) {
        if (launch && op > launch && op_traits(op->kind)->transfers && !op->stream) return op;
    }
    return NULL;
}

static void add_early_stop(const Run *run, int watch, Findings *findings) {
    bool kernel = watch == WATCH_KERNEL;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "%s is %sthe time to queue the %s", shown(run, COLUMN_STOPWATCH, watch).text,
        run_shown_trace(run)->queue.launches > 0 ? "" : "only ", kernel ? "kernel" : "work");
    if (was_timed(run, COLUMN_BUSY, watch))
        g_string_append_printf(text, ", which %s for %s",
                               run_is_estimated(run) ? "would run" : "ran",
                               shown(run, COLUMN_BUSY, watch).text);
    const Op *payer = kernel ? next_blocking_copy(run->plan) : NULL;
    if (payer && payer->watch != WATCH_NONE) {
        g_string_append_printf(text, ". The %s paid for it.",
                               plan_watch_title(run->plan, payer->watch));
    } else {
        g_string_append(text, ". No stopwatch saw it end.");
    }
    findings_add_at(findings, run, first_timed_launch(run->plan),
                    (Finding){.text = g_string_free(text, false), .advice = WAIT});
}

// The sync toggle waits before a stopwatch stops, and this one needs a wait before it starts.
static void add_backlog(const Run *run, int watch, const Op *launch, Findings *findings) {
    Bar bar = bars_one(run, watch);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The %s reads %s", bar.title,
                    run_time_text(run, bar.stopwatch.median_ms).text);
    if (bar.busy.count)
        g_string_append_printf(text, ", but was busy for %s",
                               run_time_text(run, bar.busy.median_ms).text);
    g_string_append_printf(text,
                           ": it first waited for %s, which is untimed and was still running. Put "
                           "gpu.wait() after that launch.",
                           launch->name);
    // Under this, the launch's own overhead explains the gap as well as the earlier kernel does.
    const double least_ms = 0.02;
    double gap_ms = bar.stopwatch.median_ms - bar.busy.median_ms;
    bool minor = gap_ms < least_ms || gap_ms < 0.2 * bar.stopwatch.median_ms;
    findings_add_at(findings, run, launch,
                    (Finding){.text = g_string_free(text, false), .minor = minor});
}

void find_not_waited(const Run *run, Findings *findings) {
    find_program_not_waited(run, findings);
    // A program need not wait where it has no stopwatch.
    if (run->capture.as_written) return;
    if (unwaited_watch(run) != WATCH_NONE) add_early_stop(run, unwaited_watch(run), findings);
    g_autoptr(GArray) bars = bars_of(run);
    for (guint i = 0; i < bars->len && !verdict_refused(run); i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        const Op *launch = bar->stopwatch.count ? plan_backlog(run->plan, bar->watch) : NULL;
        if (!launch) continue;
        add_backlog(run, bar->watch, launch, findings);
        return;
    }
}

void find_copy_blocked(const Run *run, Findings *findings) {
    // A call that only queues a copy returns well within this.
    const double queued_ms = 0.05;
    const GArray *calls = run_shown_trace(run)->calls;
    const Op *longest = NULL;
    double longest_ms = queued_ms, held_ms = 0;
    for (guint i = 0; calls && i < calls->len; i++) {
        Interval call = g_array_index(calls, Interval, i);
        const Op *op = op_at(run, call.op);
        if (!op || !op_is_pageable_async(run->plan, op)) continue;
        double ms = (double)(call.end_ns - call.start_ns) / 1e6;
        held_ms += ms;
        if (ms > longest_ms) longest = op;
        longest_ms = fmax(longest_ms, ms);
    }
    if (!longest) return;
    char *text = g_strdup_printf(
        "The %s of %s is asynchronous, yet its call held the CPU for %s, because the host's buffer "
        "is pageable.",
        op_traits(longest->kind)->title, run->plan->buffers[longest->values[0].buffer].name,
        run_time_text(run, longest_ms).text);
    findings_add_at(
        findings, run, longest,
        (Finding){.text = text,
                  .advice = {ACTION_FLIP, TOGGLE_PINNED, "pin it"},
                  .minor = held_ms < 0.1 * run_shown_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL)});
}

void find_first_use(const Run *run, Findings *findings) {
    find_program_first_use(run, findings);
    if (run->plan->captured || !was_timed(run, COLUMN_STOPWATCH, WATCH_STARTUP)) return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "A new process %s %s for the driver and %s for a context",
                    run_is_estimated(run) ? "would pay" : "paid",
                    shown(run, COLUMN_STOPWATCH, WATCH_DRIVER).text,
                    shown(run, COLUMN_STOPWATCH, WATCH_CONTEXT).text);
    if (was_timed(run, COLUMN_STOPWATCH, WATCH_LOAD)) {
        g_string_append_printf(text, ". Its first launch %s %s to load the code",
                               run_is_estimated(run) ? "would take" : "took",
                               shown(run, COLUMN_STOPWATCH, WATCH_LOAD).text);
        bool prints = false;
        for (int i = 0; i < run->report->kernel_count; i++)
            prints |= run->report->kernels[i].prints;
        if (prints) g_string_append(text, ", and set up printf");
    }
    findings_add(findings, (Finding){.text = g_string_free(g_string_append_c(text, '.'), false),
                                     .advice = {ACTION_FLIP, TOGGLE_WARMUP, "warm up"}});
}

void find_after_copy(const Run *run, Findings *findings) {
    // A program's kernels have bars of their own without being rivals.
    if (run->plan->captured) return;
    const Plan *plan = run->plan;
    int other = WATCH_NONE;
    const Op *first = unfair_launch_find(run, &other);
    if (!first) return;
    char *text = g_strdup_printf(
        "\"%s\" also pays for being the first launch after a copy, which leaves the CPU's caches "
        "cold. Compare busy times: %s, and %s for \"%s\".",
        plan_watch_title(plan, first->watch), shown(run, COLUMN_BUSY, first->watch).text,
        shown(run, COLUMN_BUSY, other).text, plan_watch_title(plan, other));
    Advice advice = {ACTION_FLIP, TOGGLE_TRANSFERS, "leave the copies out"};
    findings_add_at(findings, run, first, (Finding){.text = text, .advice = advice});
}
