#include "survey/flow/causes.h"

enum { TRIAL_INSTRUCTIONS = 2 * 1000 * 1000 };

typedef struct {
    const KernelLaunch *launch;
    const SimKernel *kernel;
    const SimReport *report;
    GArray *gaps;
} GapInquiry;

static const AccessKind accesses[] = {ACCESS_STORE, ACCESS_LOAD};

static uint32_t *extent_of(SimDim *dim, int axis) {
    uint32_t *extents[] = {&dim->x, &dim->y, &dim->z};
    return extents[axis];
}

static const SimBytes *touched(const SimReport *report, uint64_t address, AccessKind access) {
    const SimFootprint *footprint = footprint_at(report, address);
    if (!footprint) return NULL;
    return access == ACCESS_LOAD ? footprint->read.bytes : footprint->written.bytes;
}

static bool is_partial(const SimReport *report, const SimArray *array, AccessKind access) {
    uint64_t count = sim_bytes_count(touched(report, array->address, access));
    return array->space == SIM_SPACE_GLOBAL && count > 0 && count < array->bytes;
}

static bool has_partial(const SimReport *report) {
    for (unsigned i = 0; i < report->footprint_count; i++) {
        const SimArray *array = &report->footprints[i].array;
        if (is_partial(report, array, ACCESS_LOAD) || is_partial(report, array, ACCESS_STORE))
            return true;
    }
    return false;
}

static bool has_atomics(const SimReport *report) {
    for (unsigned i = 0; i < report->footprint_count; i++) {
        if (report->footprints[i].updated.bytes) return true;
    }
    return false;
}

// ---- Trials ----

static SimReport *run_trial(const GapInquiry *inquiry, SimDim grid, uint64_t blocks) {
    SimLaunch sim = inquiry->launch->sim;
    sim.grid = grid;
    sim.dry = sim.footprints = true;
    sim.max_blocks = blocks;
    sim.max_instructions = TRIAL_INSTRUCTIONS;
    sim.threads = 1;
    return sim_launch(inquiry->launch->optimised, inquiry->kernel, &sim);
}

// A block that is added may store past an array that has an element for each block, and only there.
static bool stays_inside(const SimReport *trial, uint64_t address) {
    for (unsigned i = 0; i < trial->hazard_count; i++) {
        const SimHazard *hazard = &trial->hazards[i];
        if (hazard->at.access == SIM_LOAD || hazard->array.address == address) return false;
    }
    return trial->fault.kind == SIM_FAULT_NONE;
}

static bool gains(const GapInquiry *inquiry, const SimReport *trial, uint64_t address,
                  AccessKind access) {
    return !bytes_cover(touched(inquiry->report, address, access), touched(trial, address, access));
}

static bool reads_more(const GapInquiry *inquiry, const SimReport *trial) {
    for (unsigned i = 0; i < trial->footprint_count; i++) {
        if (gains(inquiry, trial, trial->footprints[i].array.address, ACCESS_LOAD)) return true;
    }
    return false;
}

// Takes the evidence, less what the launch itself reached.
static void add_gap(const GapInquiry *inquiry, ExplainedGap gap) {
    sim_bytes_remove(gap.evidence, touched(inquiry->report, gap.address, gap.access));
    g_array_append_val(inquiry->gaps, gap);
}

// Enters what the `cured` grid reached, wherever the `control` reached nothing new.
static void add_gains(const GapInquiry *inquiry, const SimReport *cured, const SimReport *control,
                      GapCause cause, int axis) {
    for (unsigned i = 0; i < cured->footprint_count; i++) {
        const SimArray *array = &cured->footprints[i].array;
        if (!stays_inside(cured, array->address) || !stays_inside(control, array->address))
            continue;
        for (size_t k = 0; k < G_N_ELEMENTS(accesses); k++) {
            AccessKind access = accesses[k];
            if (!is_partial(inquiry->report, array, access) ||
                !gains(inquiry, cured, array->address, access) ||
                gains(inquiry, control, array->address, access))
                continue;
            SimBytes *evidence = sim_bytes_copy(touched(cured, array->address, access));
            add_gap(inquiry, (ExplainedGap){array->address, access, cause, axis, evidence});
        }
    }
}

// One more block finds work, and the block after that none: the kernel's own guard lies between.
static void try_rounding_up(const GapInquiry *inquiry, int axis) {
    SimDim grid = inquiry->launch->sim.grid;
    *extent_of(&grid, axis) += 1;
    g_autoptr(SimReport) cured = run_trial(inquiry, grid, 2);
    *extent_of(&grid, axis) += 1;
    g_autoptr(SimReport) beyond = run_trial(inquiry, grid, 2);
    if (!reads_more(inquiry, beyond)) add_gains(inquiry, cured, beyond, GAP_ROUNDS_DOWN, axis);
}

static uint64_t bytes_touched(const SimReport *report) {
    uint64_t count = 0;
    for (unsigned i = 0; i < report->footprint_count; i++) {
        const SimFootprint *footprint = &report->footprints[i];
        count += sim_bytes_count(footprint->read.bytes) + sim_bytes_count(footprint->written.bytes);
    }
    return count;
}

// The grid's last block has nothing to do, while that of a grid turned on its side finds work.
static void try_swapping(const GapInquiry *inquiry) {
    SimDim grid = inquiry->launch->sim.grid, block = inquiry->launch->sim.block;
    uint64_t across = (uint64_t)grid.x * block.x, down = (uint64_t)grid.y * block.y;
    unsigned both = SIM_AXIS_X | SIM_AXIS_Y;
    if (across == down || (inquiry->report->axes.block & both) != both) return;
    g_autoptr(SimReport) first = run_trial(inquiry, grid, 1);
    g_autoptr(SimReport) ends = run_trial(inquiry, grid, 2);
    if (bytes_touched(ends) > bytes_touched(first)) return;
    // Either count may have been rounded up, so these stop short of the edge and not beyond it.
    grid.x = (uint32_t)MIN((down - block.y) / block.x + 1, G_MAXINT);
    grid.y = (uint32_t)MIN((across - block.x) / block.y + 1, G_MAXUINT16);
    g_autoptr(SimReport) cured = run_trial(inquiry, grid, 2);
    add_gains(inquiry, cured, ends, GAP_AXES_SWAPPED, 0);
}

// ---- An index that is never read ----

// The array is as large as the launch's copies would cover, were they side by side.
static void add_repeats(const GapInquiry *inquiry, GapCause cause, int axis, double copies) {
    const SimReport *report = inquiry->report;
    for (unsigned i = 0; i < report->footprint_count; i++) {
        const SimArray *array = &report->footprints[i].array;
        for (size_t k = 0; k < G_N_ELEMENTS(accesses); k++) {
            AccessKind access = accesses[k];
            double reach =
                copies * (double)sim_bytes_count(touched(report, array->address, access));
            bool suits = (double)array->bytes <= reach && (double)array->bytes > reach / 2;
            // Blocks that take their work from a counter need no index.
            if (!suits || !is_partial(report, array, access) ||
                (access == ACCESS_STORE && has_atomics(report)))
                continue;
            SimBytes *evidence = sim_bytes_new();
            sim_bytes_add_range(evidence, 0, array->bytes);
            add_gap(inquiry, (ExplainedGap){array->address, access, cause, axis, evidence});
        }
    }
}

static void seek_unread_index(const GapInquiry *inquiry, GapCause cause, SimDim extents,
                              unsigned named) {
    double copies = 1;
    int first = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (named & 1U << axis || *extent_of(&extents, axis) == 1) continue;
        copies *= *extent_of(&extents, axis);
        first = axis;
    }
    if (copies > 1) add_repeats(inquiry, cause, first, copies);
}

static void gap_clear(void *gap) {
    sim_bytes_free(((ExplainedGap *)gap)->evidence);
}

GArray *causes_find(const KernelLaunch *launch, const SimKernel *kernel, const SimReport *report) {
    GapInquiry inquiry = {launch, kernel, report, g_array_new(false, false, sizeof(ExplainedGap))};
    g_array_set_clear_func(inquiry.gaps, gap_clear);
    if (!has_partial(report) || launch->sim.cooperative) return inquiry.gaps;
    seek_unread_index(&inquiry, GAP_NO_BLOCK_INDEX, launch->sim.grid, report->axes.block);
    seek_unread_index(&inquiry, GAP_NO_THREAD_INDEX, launch->sim.block, report->axes.thread);
    try_swapping(&inquiry);
    for (int axis = 0; axis < 3; axis++) {
        if (report->axes.block & 1U << axis) try_rounding_up(&inquiry, axis);
    }
    return inquiry.gaps;
}
