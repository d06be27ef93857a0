#include "explain/findings/occupancy.h"

#include "explain/verdict.h"
#include "model/route_estimate.h"

#include <math.h>
#include <string.h>

// Half the threads are enough to hide most waits.
static const double ENOUGH_OCCUPANCY = 0.5;

static double block_threads(const Op *launch) {
    return (double)launch->block[0] * (double)launch->block[1] * (double)launch->block[2];
}

static double capacity_of(const Run *run) {
    const Device *card = device_card(&run->device);
    return (double)card->sms * card->threads_per_sm;
}

static LaunchNeeds needs_of(const Run *run, const Op *launch) {
    return launch_needs(report_kernel(run->report, launch->name), launch);
}

// Of one kernel, or for NULL of any.
static const Op *largest_timed_launch(const Plan *plan, const char *kernel) {
    const Op *largest = NULL;
    FOR_EACH_OP (op, plan->program) {
        if (!op_is_timed_launch(op) || (kernel && !g_str_equal(op->name, kernel))) continue;
        if (!largest || op_threads(op) > op_threads(largest)) largest = op;
    }
    return largest;
}

// With fewer threads running than are enough. No kernel ends in under some microseconds.
static Finding rough_saving(const Run *run, const Op *launch, double running) {
    const double shortest_ms = 0.003;
    double work_ms = run_shown_ms(run, COLUMN_BUSY, launch->watch) - shortest_ms;
    return (Finding){.saves_ms = work_ms * (1 - running / capacity_of(run) / ENOUGH_OCCUPANCY),
                     .bar_ms = run_shown_ms(run, COLUMN_STOPWATCH, launch->watch)};
}

static void add_few_threads(const Run *run, const Op *launch, Findings *findings) {
    double threads = op_threads(launch), percent = 100 * threads / capacity_of(run);
    Finding finding = rough_saving(run, launch, threads);
    // Most of what is written with no GPU is small, so that it can be simulated whole.
    if (run->source == SOURCE_CPU && !finding_is_worthwhile(&finding)) return;
    finding.text = g_strdup_printf(
        "%s %s %s%.*f%% of the %s that this GPU holds.", units_count((gint64)threads).text,
        threads == 1 ? "thread fills" : "threads fill", percent < 0.1 ? "under " : "", percent < 10,
        MAX(percent, 0.1), units_count((gint64)capacity_of(run)).text);
    finding.advice = (Advice){ACTION_GROW_SIZE, .purpose = "give it more work"};
    findings_add_at(findings, run, launch, finding);
}

static void add_thin_blocks(const Run *run, const Op *launch, Findings *findings) {
    double lanes = block_threads(launch);
    int blocks = device_occupancy(&run->device, needs_of(run, launch)).blocks;
    double running = lanes * blocks * run->device.sms;
    Finding finding = rough_saving(run, launch, running);
    finding.text = g_strdup_printf("A block of %.0f uses %.0f of a warp's 32 lanes, so only %s "
                                   "of this GPU's %s threads run at once. Use larger blocks.",
                                   lanes, lanes, units_count((gint64)running).text,
                                   units_count((gint64)capacity_of(run)).text);
    findings_add_at(findings, run, launch, finding);
}

// This much is true of every card, so it needs none. Returns whether it found any.
static bool find_idle_lanes(const Run *run, const Op *launch, Findings *findings) {
    double lanes = block_threads(launch);
    if (2 * lanes > WARP_LANES || op_threads(launch) < WARP_LANES * lanes) return false;
    char *text = g_strdup_printf("A block of %.0f uses %.0f of a warp's 32 lanes, and the rest sit "
                                 "idle. Use larger blocks.",
                                 lanes, lanes);
    findings_add_at(findings, run, launch, (Finding){.text = text, .saves_ms = NAN, .bar_ms = NAN});
    return true;
}

// ---- Occupancy ----

static bool is_enough(const Run *run, LaunchNeeds needs) {
    return device_occupancy(&run->device, needs).fraction >= ENOUGH_OCCUPANCY;
}

// A sentence with a blank before it, or empty where less of one thing would not be enough.
static char *occupancy_cure(const Run *run, LaunchNeeds needs) {
    enum { KB = 1024, FEWEST_REGISTERS = 16 };
    LaunchNeeds less = needs;
    less.static_shared = 0;
    for (gint64 kb = (needs.static_shared + needs.dynamic_shared) / KB; kb > 0; kb--) {
        less.dynamic_shared = kb * KB;
        if (is_enough(run, less))
            return g_strdup_printf(" With %d KB a block, half would.", (int)kb);
    }
    for (less = needs; less.registers > FEWEST_REGISTERS; less.registers--) {
        if (is_enough(run, less))
            return g_strdup_printf(" With %d registers, half would.", less.registers);
    }
    return g_strdup("");
}

static const KernelLine *shared_declaration(const InspectedKernel *kernel) {
    for (int i = 0; kernel && i < kernel->line_count; i++) {
        if (g_regex_match_simple("^(?:(?!//|extern).)*__shared__.*\\[", kernel->lines[i].text, 0,
                                 0))
            return &kernel->lines[i];
    }
    return NULL;
}

// The line to change: the kernel's for its registers, a shared array's, or else the launch's.
static void place_occupancy(const Run *run, const Op *launch, const char *limiter,
                            Finding *finding) {
    LaunchNeeds needs = needs_of(run, launch);
    const KernelLine *array = shared_declaration(inspection_kernel(run->inspection, launch->name));
    const char *launch_file = launch->file ? launch->file : run->plan->script;
    if (strstr(limiter, "registers")) {
        finding->file = origin_kernel_place(run->origin, launch->name, &finding->line);
    } else if (strstr(limiter, "shared") && array && needs.static_shared > needs.dynamic_shared) {
        finding->file = g_strdup(array->place.file);
        finding->line = array->place.line;
    } else if (launch->line > 0) {
        finding->file = g_strdup(launch_file);
        finding->line = launch->line;
    }
    if (finding->line != launch->line && !g_strcmp0(finding->file, launch_file))
        finding->other_line = launch->line;
}

static void find_low_occupancy(const Run *run, const Op *launch, Findings *findings) {
    LaunchNeeds needs = needs_of(run, launch);
    Occupancy occupancy = device_occupancy(&run->device, needs);
    double capacity = capacity_of(run), running = occupancy.fraction * capacity;
    bool has_more = op_threads(launch) > running && op_threads(launch) >= capacity / 4;
    if (occupancy.fraction >= ENOUGH_OCCUPANCY || !has_more || block_threads(launch) < WARP_LANES)
        return;
    Finding finding = rough_saving(run, launch, running);
    const InspectedKernel *kernel = inspection_kernel(run->inspection, launch->name);
    finding_price(&finding, run, launch, inspection_saves_ms(kernel, CURE_OCCUPANCY, (Place){0}));
    if (run->source == SOURCE_CPU && !finding.saving) return;
    place_occupancy(run, launch, occupancy.limiter, &finding);
    g_autofree char *cure = occupancy_cure(run, needs);
    finding.text = g_strdup_printf(
        "Occupancy is %.0f%%, limited by %s (line %d): %s of this GPU's %s threads run at once.%s",
        100 * occupancy.fraction, occupancy.limiter, finding.line,
        units_count((gint64)running).text, units_count((gint64)capacity).text, cure);
    findings_add(findings, finding);
}

void find_gpu_underfilled(const Run *run, Findings *findings) {
    const Op *largest = largest_timed_launch(run->plan, NULL);
    bool has_gpu = run->device.sms > 0;
    if (!largest || verdict_of(run) == RESULT_FAILED) return;
    if (!has_gpu && find_idle_lanes(run, largest, findings)) return;
    if (op_threads(largest) < capacity_of(run) / 4) {
        add_few_threads(run, largest, findings);
        return;
    }
    if (has_gpu && block_threads(largest) < WARP_LANES) add_thin_blocks(run, largest, findings);
    for (int i = 0; i < run->report->kernel_count; i++) {
        const Op *launch = largest_timed_launch(run->plan, run->report->kernels[i].name);
        if (launch) find_low_occupancy(run, launch, findings);
    }
}

// ---- The last wave ----

static double count_of(Index3 extents) {
    return (double)extents.x * extents.y * extents.z;
}

static const LaunchEstimate *longest_launches(const RunEstimate *estimate, const char *kernel) {
    const LaunchEstimate *longest = NULL;
    double longest_ms = 0;
    for (int i = 0; i < estimate->launch_count; i++) {
        const LaunchEstimate *launch = &estimate->launches[i];
        double ms = launch->time.busy_ms * (double)launch->launches;
        if (!g_str_equal(launch->kernel, kernel) || ms <= longest_ms) continue;
        longest = launch;
        longest_ms = ms;
    }
    return longest;
}

static const Op *timed_launch_like(const Plan *plan, const LaunchEstimate *estimate) {
    FOR_EACH_OP (op, plan->program) {
        if (op_is_timed_launch(op) && g_str_equal(op->name, estimate->kernel) &&
            op_threads(op) == count_of(estimate->grid) * count_of(estimate->block))
            return op;
    }
    return NULL;
}

// Blocks that all fit at once still take turns at a unit that one of them keeps busy.
static bool fills_a_unit(TimeLimit limit) {
    return limit != LIMIT_DRAM && limit != LIMIT_L2 && limit != LIMIT_ATOMICS &&
           limit != LIMIT_LATENCY && limit != LIMIT_LAUNCH;
}

static void find_last_wave(const Run *run, const InspectedKernel *kernel, Findings *findings) {
    const double least_share = 0.1, least_ms = 0.002;
    const LaunchEstimate *estimate = longest_launches(&run->inspection->estimate, kernel->name);
    const Op *launch = estimate ? timed_launch_like(run->plan, estimate) : NULL;
    if (!launch || !kernel->estimate.is_known) return;
    double blocks = count_of(estimate->grid), sms = run->card->sms;
    double wave = sms * estimate->time.resident_blocks;
    double saves_ms = inspection_saves_ms(kernel, CURE_PARTIAL_WAVE, (Place){0});
    if (blocks < wave && blocks > sms && fills_a_unit(estimate->time.limit)) {
        double work_ms = estimate->time.busy_ms - run->card->launch_us / 1e3;
        wave = sms;
        saves_ms = (double)estimate->launches * work_ms * (1 - blocks / sms / ceil(blocks / sms));
    }
    double last = fmod(blocks, wave);
    if (!(blocks > wave && last > 0 && last <= wave / 2)) return;
    if (saves_ms < least_share * kernel->estimate.busy_ms) return;
    if (saves_ms < least_ms * (double)estimate->launches) return;
    g_autofree char *words = g_strdup_printf(
        "Line %d: %s's %s blocks run in waves of %s, so the last wave has only %s and leaves most "
        "of the "
        "GPU idle. Share the work evenly among %s blocks, or among many times as many",
        launch->line, kernel->name, units_count((gint64)blocks).text,
        units_count((gint64)wave).text, units_count((gint64)last).text,
        units_count((gint64)(blocks - last)).text);
    Finding finding = {0};
    finding_price(&finding, run, launch, saves_ms);
    finding.text = finding_with_saving(words, &finding);
    findings_add_at(findings, run, launch, finding);
}

void find_partial_wave(const Run *run, Findings *findings) {
    if (!run->inspection || !run->card || verdict_of(run) == RESULT_FAILED) return;
    // The waves of another card say nothing of this one's.
    if (run->card->sms != device_card(&run->device)->sms) return;
    for (int i = 0; i < run->inspection->kernel_count; i++)
        find_last_wave(run, &run->inspection->kernels[i], findings);
}
