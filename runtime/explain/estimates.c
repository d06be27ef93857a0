#include "explain/estimates.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *background;
} limits[TIME_LIMIT_COUNT] = {
    [LIMIT_DRAM] =
        {"the speed of the GPU's memory",
         "The card's memory is delivering about all that it can. Only moving fewer bytes "
         "helps: use smaller types, use all of each sector, or do more with the data "
         "while it is on the chip."},
    [LIMIT_L2] = {"the L2 cache",
                  "All multiprocessors reach memory through one cache, which serves only so many "
                  "sectors a second. Ask it for fewer: put the lanes side by side, or keep what a "
                  "block reads again in shared memory or registers."},
    [LIMIT_L1] = {"the L1 cache",
                  "A multiprocessor's cache serves about one line of 128 bytes a cycle, even when "
                  "it holds the data. Make fewer loads, or wider ones: keep values in registers, "
                  "and put the lanes side by side."},
    [LIMIT_SHARED] = {"shared memory",
                      "Shared memory serves one wavefront a cycle. Remove any bank conflicts, and "
                      "then have each thread use a value several times from a register."},
    [LIMIT_ISSUE] = {"the number of its instructions",
                     "A multiprocessor starts at most four warps' instructions a cycle, and index "
                     "sums, tests and loops all count. Do less of those for each result, and avoid "
                     "/ and % by a variable."},
    [LIMIT_FLOAT] =
        {"float arithmetic",
         "The units that add and multiply floats are busy most of the time, which is "
         "as good as such work gets. Only fewer operations, or tensor cores, go faster."},
    [LIMIT_DOUBLE] = {"double-precision arithmetic",
                      "Doubles run at half the rate of floats at best, and a function such as exp "
                      "takes dozens of them. Where a float will do, write 0.5f and expf."},
    [LIMIT_SPECIAL] = {"the unit for roots, powers and conversions",
                       "One small unit does reciprocals, roots, exponentials, sines and "
                       "conversions between types, at an eighth of the rate of a multiplication. "
                       "Move them out of loops, and multiply by a reciprocal."},
    [LIMIT_TENSOR] = {"the tensor cores",
                      "The matrix units are busy most of the time. Only fewer products, or a "
                      "narrower type, go faster."},
    [LIMIT_ATOMICS] = {"its atomics",
                       "Atomics at one address take turns. Combine values within a warp or a block "
                       "first, and make few atomics."},
    [LIMIT_LATENCY] = {"waiting",
                       "No part of the GPU is busy: its warps wait for loads, barriers or the "
                       "result of their last instruction, and there are too few others to run "
                       "meanwhile. Use more threads, or give each independent work."},
    [LIMIT_LAUNCH] = {"the cost of starting it",
                      "Starting a kernel and its blocks takes longer than this work does. Give "
                      "each launch, and each block, more to do."},
};

const char *estimates_limit_background(TimeLimit limit) {
    return limits[limit].background;
}

const Op *estimates_timed_launch(const Run *run, const InspectedKernel *kernel) {
    FOR_EACH_OP (op, run->plan->program) {
        if (op_is_timed_launch(op) && g_str_equal(op->name, kernel->name)) return op;
    }
    return NULL;
}

bool estimates_explain(const Run *run, const InspectedKernel *kernel) {
    if (!run || !run->estimate || !kernel || !kernel->estimate.is_known) return false;
    if (run->source == SOURCE_CPU) return true;
    const Op *launch = estimates_timed_launch(run, kernel);
    if (!launch || !g_str_equal(run_estimate_card(run), run->device.name)) return false;
    double measured_ms = run_ms(run, COLUMN_BUSY, launch->watch);
    Stats estimate = run_estimated_stats(run, COLUMN_BUSY, launch->watch);
    return measured_ms >= estimate.low_ms && measured_ms <= estimate.high_ms;
}

const InspectedKernel *estimates_main_kernel(const Run *run) {
    const InspectedKernel *longest = NULL;
    for (int i = 0; run->inspection && i < run->inspection->kernel_count; i++) {
        const InspectedKernel *kernel = &run->inspection->kernels[i];
        if (!estimates_timed_launch(run, kernel) || !estimates_explain(run, kernel)) continue;
        if (!longest || kernel->estimate.busy_ms > longest->estimate.busy_ms) longest = kernel;
    }
    return longest;
}

const KernelLine *estimates_main_line(const InspectedKernel *kernel) {
    const KernelLine *main = NULL;
    for (int i = 0; i < kernel->line_count; i++) {
        if (kernel->lines[i].share > (main ? main->share : 0)) main = &kernel->lines[i];
    }
    return main;
}

char *estimates_limit(const InspectedKernel *kernel) {
    const double notable_share = 0.3, nearly_all = 0.925;
    if (!kernel || !kernel->estimate.is_known) return NULL;
    TimeLimit limit = kernel->estimate.limit;
    const KernelLine *line = limit == LIMIT_LAUNCH ? NULL : estimates_main_line(kernel);
    if (!line || line->share < notable_share)
        return g_strdup_printf("%s is limited by %s.", kernel->name, limits[limit].name);
    g_autofree char *share = line->share >= nearly_all
                                 ? g_strdup("nearly all")
                                 : g_strdup_printf("about %.0f%%", 5 * round(20 * line->share));
    return g_strdup_printf("%s is limited by %s: line %d takes %s of its time.", kernel->name,
                           limits[limit].name, line->place.line, share);
}

static char *why_unknown(const Run *run, const Op *op) {
    if (op->kind == OP_LIBRARY)
        return g_strdup_printf("%s has no estimate, since its work cannot be seen from here.",
                               op->name);
    const InspectedKernel *kernel = inspection_kernel(run->inspection, op->name);
    if (!kernel || !*kernel->estimate.declined) return NULL;
    return g_strdup_printf("%s has no estimate: %s.", op->name, kernel->estimate.declined);
}

char *estimates_gap(const Run *run) {
    if (!run_is_estimated(run) || run_awaits(run, PRODUCT_INSPECTION)) return NULL;
    FOR_EACH_OP (op, run->plan->program) {
        if (isnan(run_op_estimate(run, op).busy_ms)) return why_unknown(run, op);
    }
    if (!json_flag(run->capture.estimate, "managed")) return NULL;
    return g_strdup("The estimates leave out the moves of managed memory between the host and the "
                    "GPU, which can take longer than the kernels.");
}

char *estimates_method(const Run *run) {
    if (!run_is_estimated(run)) return NULL;
    bool has_host = run_stats(run, COLUMN_STOPWATCH, WATCH_HOST).count > 0;
    return g_strdup_printf(
        "Times marked ≈ were not measured. They are estimates for the %s, from the simulator's "
        "trace of a few warps and a profile of that card, and each has a range that it probably "
        "lies in.%s",
        run_estimate_card(run), has_host ? " The host's time was measured, on this machine." : "");
}

char *estimates_range(Stats stats) {
    const size_t mark = strlen("≈ ");
    if (!stats.estimated) return NULL;
    return g_strdup_printf("%s to %s", units_estimate(stats.low_ms).text + mark,
                           units_estimate(stats.high_ms).text + mark);
}
