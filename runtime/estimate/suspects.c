#include "estimate/suspects.h"

enum { MOST_SUSPECTS = 6, SCHEDULERS = 4 };
// Of the cycles that issuing the kernel's instructions takes.
static const double LEAST_WASTE = 0.02;

// The cycles that each line wastes by each cause, at whatever unit.
typedef struct {
    const KernelPaths *paths;
    const LaunchTraffic *traffic;
    double (*cycles)[CURE_COUNT]; // By place.
    uint32_t *site_places;
} WasteTable;

static double all_cycles(const RequestCost *cost) {
    double sum = 0;
    for (MemoryStage stage = 0; stage < STAGE_COUNT; stage++) sum += cost->cycles[stage];
    return sum;
}

static CureKind cure_for(const TracedRequest *request, const Sass *sass) {
    if (sass->kind == SASS_ATOMIC || sass->kind == SASS_SWAP_SHARED) return CURE_CONTENTION;
    if (request->space == SIM_SPACE_SHARED) return CURE_BANK_CONFLICTS;
    bool is_spread = request->sectors > request->least_wavefronts * LINE_SECTORS + 1 ||
                     request->wavefronts > request->least_wavefronts;
    return request->space == SIM_SPACE_GLOBAL && is_spread ? CURE_UNCOALESCED : CURE_NOTHING;
}

static void add_requests(const WasteTable *table, const WarpTrace *warp) {
    for (guint i = 0; i < warp->requests->len; i++) {
        const TracedRequest *request = request_at(warp, i);
        const Sass *sass = &trace_site(table->paths->trace, request->site)->sass;
        CureKind cure = cure_for(request, sass);
        if (cure == CURE_NOTHING) continue;
        const RequestCost *cost = &table->traffic->costs[warp->first_request + i];
        RequestCost cured = traffic_side_by_side(table->traffic, request, *cost);
        double waste = all_cycles(cost) - all_cycles(&cured);
        if (sass->kind == SASS_SWAP_SHARED) waste = all_cycles(cost) * (cost->turns - 1);
        SiteTally tally = warp->sites[request->site];
        table->cycles[table->site_places[request->site]][cure] += waste * tally.all / tally.kept;
    }
}

static void add_block(const WasteTable *table, const WarpTrace *warp, const BasicBlock *block,
                      double runs) {
    const PipeTiming *timings = table->traffic->placement.card->ops;
    SegmentTally tally = warp_tally(warp, block->home);
    double idle = tally.visits ? 1 - (double)tally.lanes / tally.visits / warp->lanes : 0;
    table->cycles[tally.parted_at][CURE_DIVERGENCE] += runs * idle * block->op_count / SCHEDULERS;
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        SassKind kind = op->sass.kind;
        if (op->site != NO_INDEX) table->site_places[op->site] = op->place;
        if (kind == SASS_DOUBLE || kind == SASS_CONVERT_DOUBLE)
            table->cycles[op->place][CURE_DOUBLES] +=
                runs * timings[kind].issue_cycles / SCHEDULERS;
        if (kind == SASS_LOAD_LOCAL || kind == SASS_STORE_LOCAL)
            table->cycles[op->place][CURE_LOCAL] += runs * LINE_SECTORS;
    }
}

static void add_warp(const WasteTable *table, guint number) {
    const KernelPaths *paths = table->paths;
    unsigned warps = paths->trace->warps;
    const WarpTrace *warp = &trace_block(paths->trace, number / warps)->warps[number % warps];
    for (guint i = 0; i < paths->map->blocks->len; i++) {
        double runs = paths->warps[number].runs[i].all;
        if (runs > 0) add_block(table, warp, block_at(paths->map, i), runs);
    }
    add_requests(table, warp);
}

static int by_waste(const void *first, const void *second, void *data) {
    const WasteTable *table = data;
    const LineCure *a = first, *b = second;
    double own = table->cycles[a->place][a->kind], other = table->cycles[b->place][b->kind];
    return (own < other) - (own > other);
}

GArray *suspects_find(const KernelPaths *paths, const LaunchTraffic *traffic) {
    const KernelTrace *trace = paths->trace;
    g_autofree void *cycles = g_new0(double, (gsize)trace->places->len *CURE_COUNT);
    g_autofree uint32_t *site_places = g_new0(uint32_t, trace->sites->len + 1);
    WasteTable table = {paths, traffic, cycles, site_places};
    double issue_cycles = 0;
    for (guint i = 0; i < trace->sampled->len; i++)
        issue_cycles += paths->instructions[i] / SCHEDULERS;
    for (guint i = 0; i < trace->sampled->len * trace->warps; i++) add_warp(&table, i);
    GArray *suspects = g_array_new(false, false, sizeof(LineCure));
    for (guint place = 1; place < trace->places->len; place++) {
        for (CureKind kind = 0; kind < CURE_COUNT; kind++) {
            if (table.cycles[place][kind] > LEAST_WASTE * issue_cycles)
                g_array_append_val(suspects, ((LineCure){kind, place}));
        }
    }
    g_array_sort_with_data(suspects, by_waste, &table);
    return g_array_set_size(suspects, MIN(suspects->len, MOST_SUSPECTS));
}
