#include "explain/findings/costs.h"

#include "explain/findings/cost_words.h"
#include "explain/words.h"

#include "explain/estimates.h"
#include <math.h>

// A kernel's work is weighed in warp instructions, only to tell waste that matters from waste that
// does not. A multiprocessor starts four instructions in the time that it serves one sector or
// wavefront, and a whole GPU some hundreds in the time that one address takes one atomic.
enum { UNIT_WEIGHT = 4, ATOMIC_WEIGHT = 500 };
static const double NOTABLE_SHARE = 0.1, NOTABLE_IDLE_SHARE = 0.2;

enum {
    SEVERAL_TIMES = 3,
    FEWEST_SECTORS = 6, // For each request. Up to here it costs what a plain warp's floats do.
    FEWEST_IN_QUEUE = 256,
    FEWEST_QUEUED_LANES =
        4, // For each request. With fewer, the warps have already done their part.
};

static double work_of(const Counts *counts) {
    const Traffic traffic[] = {counts->global_load,  counts->global_store, counts->shared_load,
                               counts->shared_store, counts->local_load,   counts->local_store};
    double work = (double)counts->instructions;
    for (size_t i = 0; i < G_N_ELEMENTS(traffic); i++)
        work += UNIT_WEIGHT * (double)traffic[i].cost;
    return work;
}

// The work that a cure would spare a kernel; 0 for an access that is not of the kind.
typedef double Waste(const InspectedKernel *kernel, const Access *access);

static double excess(const Access *access) {
    return UNIT_WEIGHT * (double)(access->traffic.cost - access->traffic.least);
}

static double ratio_of(const Access *access) {
    return (double)access->traffic.cost / (double)MAX(access->traffic.least, 1);
}

static double uncoalesced_waste(G_GNUC_UNUSED const InspectedKernel *kernel, const Access *access) {
    bool plain = access->array.space == MEMORY_GLOBAL && access->kind != ACCESS_ATOMIC;
    bool wide = (double)access->traffic.cost > FEWEST_SECTORS * (double)access->traffic.requests;
    // A ragged edge leaves the ratio just short of a whole number.
    return plain && wide && ratio_of(access) > SEVERAL_TIMES - 0.1 ? excess(access) : 0;
}

// Two passes are the price of a block whose rows are shorter than a warp, however it is padded.
// They are worth a word only where an even stride is to blame.
static double conflict_waste(G_GNUC_UNUSED const InspectedKernel *kernel, const Access *access) {
    bool plain = access->array.space == MEMORY_SHARED && access->kind != ACCESS_ATOMIC;
    bool even = access->pattern == PATTERN_STRIDE &&
                access->stride_bytes % (2LL * MAX(access->bytes, BANK_BYTES)) == 0;
    // Random indices meet three or four to a bank, and no layout mends that.
    double enough = even ? 2 : access->pattern == PATTERN_SCATTERED ? 4.5 : SEVERAL_TIMES;
    return plain && ratio_of(access) > enough - 0.1 ? excess(access) : 0;
}

// Each block gathers in shared memory, and then comes to each address once.
static bool has_own_copy(const InspectedKernel *kernel, const Access *access) {
    if (access->most_on_one_address * kernel->launches > kernel->blocks) return false;
    return kernel->counts.shared_load.requests > 0;
}

// Shared memory adds whole numbers quickly however they fall, and is the usual cure. A real number
// there takes a loop that goes round once for each lane at the address.
static double queue_waste(const InspectedKernel *kernel, const Access *access) {
    if (access->kind != ACCESS_ATOMIC || access->combined) return 0;
    double requests = (double)access->traffic.requests / (double)MAX(kernel->launches, 1);
    if ((double)access->operations < FEWEST_QUEUED_LANES * requests) return 0;
    if (access->array.space == MEMORY_SHARED) {
        bool loops = access->floating && access->pattern == PATTERN_SAME;
        return loops ? UNIT_WEIGHT * (double)access->operations : 0;
    }
    if (has_own_copy(kernel, access)) return 0;
    double queue = ATOMIC_WEIGHT * (double)access->most_on_one_address;
    bool outlasts_the_rest = queue * (double)kernel->launches > work_of(&kernel->counts);
    return access->most_on_one_address >= FEWEST_IN_QUEUE && outlasts_the_rest ? queue : 0;
}

static double local_waste(G_GNUC_UNUSED const InspectedKernel *kernel, const Access *access) {
    bool indexed = access->array.space == MEMORY_LOCAL && access->indexed;
    return indexed ? UNIT_WEIGHT * (double)access->traffic.cost : 0;
}

// The bar that a kernel counts towards, or WATCH_NONE when none of its launches is timed.
static int bar_of(const Run *run, const InspectedKernel *kernel) {
    bool launched = false;
    FOR_EACH_OP (op, run->plan->program) {
        if (op->kind != OP_LAUNCH || !g_str_equal(op->name, kernel->name)) continue;
        if (op->watch != WATCH_NONE) return op->watch;
        launched = true;
    }
    return launched ? WATCH_NONE : WATCH_KERNEL;
}

// Counts that rest on unfinished data may show patterns that the real data would not.
static bool is_judged(const Run *run, const InspectedKernel *kernel) {
    bool never_ends = kernel->cut_short && run->inspection->trouble.kind == TROUBLE_ENDLESS;
    return !kernel->doubtful && !never_ends && bar_of(run, kernel) != WATCH_NONE;
}

// A finding names the worst line, and its cure is meant for all that are like it.
static double priced_ms(const InspectedKernel *kernel, CureKind cure) {
    const double most_share = 0.95;
    double saves_ms = 0;
    for (int i = 0; i < kernel->saving_count; i++) {
        if (kernel->savings[i].cure == cure) saves_ms += kernel->savings[i].saves_ms;
    }
    return fmin(saves_ms, most_share * kernel->estimate.busy_ms);
}

// Takes the story. `share` is the part of the kernel's work that a cure would spare, which ranks it
// where no estimate explains the kernel's bar.
static void add(const Run *run, Findings *findings, const InspectedKernel *kernel,
                const KernelLine *line, CureKind cure, double share, char *story) {
    g_autofree char *told = story;
    g_autofree char *sampling = words_sampling(kernel);
    Finding finding = {
        .advice = {ACTION_SHOW_WARP, .purpose = "see its lanes"},
        .file = g_strdup(line->place.file),
        .line = line->place.line,
        .saves_ms = MIN(share, 1) * run_ms(run, COLUMN_BUSY, bar_of(run, kernel)),
        .bar_ms = run_ms(run, COLUMN_STOPWATCH, WATCH_KERNEL),
    };
    const Op *launch = estimates_timed_launch(run, kernel);
    // Most of what is written with no GPU is small, so that it can be simulated whole. Its waste is
    // judged by the kernel's own time, and is not judged at all where starting it takes longer.
    bool is_untimed = run->source == SOURCE_CPU;
    bool is_tiny = is_untimed && kernel->estimate.limit == LIMIT_LAUNCH;
    if (launch && estimates_explain(run, kernel) && !is_tiny)
        finding_price(&finding, run, launch, priced_ms(kernel, cure));
    if (is_untimed && finding.saving) finding.bar_ms = kernel->estimate.busy_ms;
    GString *text = g_string_new(told);
    if (sampling) g_string_append_printf(text, " (%s.)", words_capital(sampling));
    if (finding.saving && finding.saves_ms > 0)
        g_string_append_printf(text, " A cure would save %s.",
                               units_estimate(finding.saves_ms).text);
    finding.text = g_string_free(text, false);
    findings_add(findings, finding);
}

static void find_waste(const Run *run, Findings *findings, CureKind cure, Waste *waste_of,
                       AccessWords *tell) {
    for (int k = 0; run->inspection && k < run->inspection->kernel_count; k++) {
        const InspectedKernel *kernel = &run->inspection->kernels[k];
        const KernelLine *worst_line = NULL;
        const Access *worst = NULL;
        double most = 0, total = 0;
        for (int i = 0; i < kernel->line_count; i++) {
            const KernelLine *line = &kernel->lines[i];
            for (int a = 0; a < line->access_count; a++) {
                double waste = waste_of(kernel, &line->accesses[a]);
                total += waste;
                if (waste <= most) continue;
                most = waste;
                worst = &line->accesses[a];
                worst_line = line;
            }
        }
        double share = total / work_of(&kernel->counts);
        if (worst && share >= NOTABLE_SHARE && is_judged(run, kernel))
            add(run, findings, kernel, worst_line, cure, share, tell(kernel, worst_line, worst));
    }
}

void find_uncoalesced(const Run *run, Findings *findings) {
    find_waste(run, findings, CURE_UNCOALESCED, uncoalesced_waste, tell_uncoalesced);
}

void find_bank_conflicts(const Run *run, Findings *findings) {
    find_waste(run, findings, CURE_BANK_CONFLICTS, conflict_waste, tell_bank_conflicts);
}

void find_atomic_contention(const Run *run, Findings *findings) {
    find_waste(run, findings, CURE_CONTENTION, queue_waste, tell_atomic_contention);
}

void find_local_memory(const Run *run, Findings *findings) {
    find_waste(run, findings, CURE_LOCAL, local_waste, tell_local_memory);
}

// A guard such as `if (i < n)` parts one warp of a launch, which in a tiny launch may be most of
// it.
static bool is_ragged_edge(const InspectedKernel *kernel, const KernelLine *line) {
    if (line->counts.divergent_branches > kernel->launches) return false;
    for (int i = 0; i < line->step_count; i++) {
        const WarpStep *step = &line->steps[i];
        guint32 low = step->paths[0].lanes;
        if (step->path_count > 2 || (step->path_count == 2 && (low & (low + 1)) != 0)) return false;
    }
    return true;
}

// `if (lane == 0) y[warp] = sum` is how a warp hands on its result, and cannot be bettered.
static bool is_brief_errand(const KernelLine *line) {
    enum { MOST_INSTRUCTIONS = 16 };
    bool seen = false;
    for (int i = 0; i < line->step_count; i++) {
        const WarpStep *step = &line->steps[i];
        if (step->path_count < 2) continue;
        int fewest =
            MIN(__builtin_popcount(step->paths[0].lanes), __builtin_popcount(step->paths[1].lanes));
        if (step->path_count > 2 || fewest > 1 || step->round > 0) return false;
        seen = true;
    }
    return seen && line->counts.idle_lanes <=
                       line->counts.divergent_branches * WARP_LANES * MOST_INSTRUCTIONS;
}

void find_divergence(const Run *run, Findings *findings) {
    for (int k = 0; run->inspection && k < run->inspection->kernel_count; k++) {
        const InspectedKernel *kernel = &run->inspection->kernels[k];
        const KernelLine *worst = NULL;
        double idle = 0;
        for (int i = 0; i < kernel->line_count; i++) {
            const KernelLine *line = &kernel->lines[i];
            if (line->counts.idle_lanes == 0 || is_ragged_edge(kernel, line) ||
                is_brief_errand(line))
                continue;
            idle += (double)line->counts.idle_lanes / WARP_LANES;
            if (!worst || line->counts.idle_lanes > worst->counts.idle_lanes) worst = line;
        }
        double share = idle / work_of(&kernel->counts);
        bool notable = share >= NOTABLE_SHARE &&
                       idle >= NOTABLE_IDLE_SHARE * (double)kernel->counts.instructions;
        if (worst && notable && is_judged(run, kernel))
            add(run, findings, kernel, worst, CURE_DIVERGENCE, share,
                tell_divergence(kernel, worst));
    }
}
