#include "explain/findings/rates.h"

#include "explain/bars.h"
#include "explain/verdict.h"

#include <math.h>
#include <string.h>

// The buffers that the kernels are given.
static double working_bytes(const Plan *plan) {
    double bytes = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (ops_use(plan->program, OP_LAUNCH, i)) bytes += (double)buffer_bytes(&plan->buffers[i]);
    }
    return bytes;
}

// Whether each sample finds the last one's data still in L2.
static bool stays_in_cache(const Run *run) {
    return !run->plan->flush && !run->plan->cold &&
           working_bytes(run->plan) <= run->device.l2_bytes;
}

// The flush comes before a sample's copies, and they pass through L2 on their way in.
static bool is_refilled(const Plan *plan) {
    return ops_find(plan->program, OP_COPY_IN) != NULL;
}

// The kernel's bar, or the label's, that moves the most bytes or does the most sums in a second.
static Bar fastest_bar(const Run *run, bool by_flops) {
    Bar fastest = bars_measured(run, WATCH_KERNEL);
    for (int watch = WATCH_LABEL; watch < plan_watch_count(run->plan); watch++) {
        Bar bar = bars_measured(run, watch);
        double rate = by_flops ? bar.gflop_per_s : bar.gb_per_s;
        double best = by_flops ? fastest.gflop_per_s : fastest.gb_per_s;
        if (rate > best || isnan(best)) fastest = bar;
    }
    return fastest;
}

void find_fits_in_cache(const Run *run, Findings *findings) {
    // Less than this is over too quickly for memory to matter.
    enum { LEAST_BYTES = 512 * 1024 };
    double bytes = working_bytes(run->plan), rated_gbs = device_memory_gbs(&run->device);
    if (!stays_in_cache(run) || bytes < LEAST_BYTES || verdict_of(run) > RESULT_UNCHECKED) return;
    double rate_gbs = fastest_bar(run, false).gb_per_s;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The %s of data fits in the %s L2 cache", units_bytes(bytes).text,
                    units_bytes(run->device.l2_bytes).text);
    if (rate_gbs > rated_gbs)
        g_string_append_printf(text, ", so %s GB/s while busy can beat the memory's %s",
                               units_number(rate_gbs).text, units_number(rated_gbs).text);
    Finding finding = {.text = g_string_free(g_string_append_c(text, '.'), false)};
    if (!is_refilled(run->plan)) finding.advice = (Advice){ACTION_FLIP, TOGGLE_CACHE, "flush it"};
    // The cache matters only to a kernel that is faster than memory could have fed it. A rate above
    // the rating needs its reason on screen, however little the bar would move.
    Bar kernel = bars_one(run, WATCH_KERNEL);
    finding.saves_ms = fmax(bytes / rated_gbs / 1e6 - kernel.busy.median_ms, 0);
    finding.bar_ms = rate_gbs > rated_gbs ? 0 : fmax(bar_ms(&kernel), kernel.busy.median_ms);
    finding.minor = !(rate_gbs > rated_gbs) && (is_refilled(run->plan) || !kernel.busy.count);
    findings_add(findings, finding);
}

static const char *why_above_memory(const Run *run, const Bar *bar) {
    double claimed_bytes = bar->gb_per_s * bar->busy.median_ms * 1e6;
    double bytes = working_bytes(run->plan), l2_bytes = run->device.l2_bytes;
    // What L2 could have saved it, with some room for the rating's own rounding.
    double rated_bytes = 1.05 * device_memory_gbs(&run->device) * bar->busy.median_ms * 1e6;
    if (claimed_bytes > 1.05 * bytes)
        return "the script's bytes count some data more than once, and caches serve the repeats";
    if (claimed_bytes - l2_bytes > rated_bytes)
        return "the kernel cannot have moved all the bytes that the script gives for it";
    if (is_refilled(run->plan))
        return "the copy in has just left much of its input in the L2 cache";
    if (run->plan->flush || run->plan->cold)
        return "its last writes are still in the L2 cache when it ends, and reach memory later";
    return "part of its data is still in the L2 cache from the sample before";
}

static const char *why_above_arithmetic(const Run *run, const Bar *bar) {
    // A laptop's card may run at nearly twice the clock that it reports.
    bool may_boost =
        strstr(run->device.name, "GeForce") && bar->gflop_per_s < 2 * device_gflops(&run->device);
    return may_boost ? "A GeForce card that is cool runs above its rated clock, which may be all."
                     : "Either it uses tensor cores or halves, or it does less work than the "
                       "script's flops say.";
}

void find_above_rating(const Run *run, Findings *findings) {
    Bar moving = fastest_bar(run, false), summing = fastest_bar(run, true);
    double rated_gbs = device_memory_gbs(&run->device), rated_gflops = device_gflops(&run->device);
    bool explained = false;
    for (guint i = 0; i < findings->list->len; i++)
        explained |= g_array_index(findings->list, Finding, i).kind->find == find_fits_in_cache;
    if (moving.gb_per_s > rated_gbs && !explained) {
        char *text = g_strdup_printf("While busy, %s moves %s GB/s, above the memory's %s: %s.",
                                     moving.title, units_number(moving.gb_per_s).text,
                                     units_number(rated_gbs).text, why_above_memory(run, &moving));
        findings_add(findings, (Finding){.text = text});
    }
    if (summing.gflop_per_s > rated_gflops) {
        char *text =
            g_strdup_printf("While busy, %s does %s GFLOP/s, above the %s rated for floats. %s",
                            summing.title, units_number(summing.gflop_per_s).text,
                            units_number(rated_gflops).text, why_above_arithmetic(run, &summing));
        findings_add(findings, (Finding){.text = text});
    }
}
