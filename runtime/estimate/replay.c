#include "estimate/replay.h"

#include <math.h>

enum { FEWEST_KEPT_RUNS = 6 };

// Deals one site's traced requests out to the instructions that make them. There may be fewer,
// where a guard left whole warps out, or more, where the assembler merged or hoisted them.
typedef struct {
    double runs, kept_runs; // Of its instructions.
    double per_run, position;
    uint32_t first, kept, skipped; // Among the warp's requests by site.
} SiteDealer;

typedef struct {
    const LaunchTraffic *traffic;
    const WarpTrace *warp;
    LineCure cure;
    SiteDealer *sites;
    uint32_t *by_site; // Indices of the warp's requests.
    WarpReplay replay;
} ReplayMaker;

static uint32_t kept_runs(BlockRuns runs, double thinning) {
    return (uint32_t)MIN(MAX(ceil(runs.all / thinning), FEWEST_KEPT_RUNS), runs.listed);
}

double replay_length(const KernelPaths *paths, double thinning) {
    double length = 0;
    for (guint warp = 0; warp < paths->trace->sampled->len * paths->trace->warps; warp++) {
        for (guint i = 0; i < paths->map->blocks->len; i++) {
            BlockRuns runs = paths->warps[warp].runs[i];
            if (runs.listed)
                length += (double)kept_runs(runs, thinning) * block_at(paths->map, i)->op_count;
        }
    }
    return length / paths->trace->sampled->len;
}

static void count_site_runs(const ReplayMaker *maker, const BasicBlock *block, double all,
                            uint32_t kept) {
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        if (op->site == NO_INDEX) continue;
        maker->sites[op->site].runs += all;
        maker->sites[op->site].kept_runs += kept;
    }
}

// The rounds that are kept come from the middle of those that were traced, where the caches are
// warm.
static void prepare_sites(const ReplayMaker *maker) {
    enum { PERIOD = 8 }; // Misses often come round at this or a part of it.
    const double nearly_one = 0.9999;
    const WarpTrace *warp = maker->warp;
    guint count = maker->traffic->trace->sites->len;
    uint32_t first = 0;
    for (guint i = 0; i < count; i++) {
        SiteDealer *site = &maker->sites[i];
        site->first = first;
        site->per_run = warp->sites[i].all / MAX(site->runs, 1);
        site->position = nearly_one;
        double spare = warp->sites[i].kept - site->kept_runs * site->per_run;
        site->skipped = (uint32_t)MAX(spare / 2 / PERIOD, 0) * PERIOD;
        first += warp->sites[i].kept;
    }
    for (guint i = 0; i < warp->requests->len; i++) {
        SiteDealer *site = &maker->sites[request_at(warp, i)->site];
        maker->by_site[site->first + site->kept++] = i;
    }
}

static bool is_cured(const ReplayMaker *maker, const MachineOp *op, const TracedRequest *request) {
    bool is_atomic = op->sass.kind == SASS_ATOMIC || op->sass.kind == SASS_SWAP_SHARED;
    if (op->place != maker->cure.place) return false;
    if (is_atomic) return maker->cure.kind == CURE_CONTENTION;
    if (request->space == SIM_SPACE_SHARED) return maker->cure.kind == CURE_BANK_CONFLICTS;
    return request->space == SIM_SPACE_GLOBAL && maker->cure.kind == CURE_UNCOALESCED;
}

// Past those that were kept, their later half goes round.
static RequestCost nth_request(const ReplayMaker *maker, const MachineOp *op, uint64_t nth) {
    const SiteDealer *site = &maker->sites[op->site];
    uint32_t half = site->kept / 2;
    nth += site->skipped;
    if (nth >= site->kept) nth = half + (nth - site->kept) % (site->kept - half);
    uint32_t index = maker->by_site[site->first + nth];
    const TracedRequest *request = request_at(maker->warp, index);
    RequestCost cost = maker->traffic->costs[maker->warp->first_request + index];
    return is_cured(maker, op, request) ? traffic_side_by_side(maker->traffic, request, cost)
                                        : cost;
}

// One instruction moves all that several requests did, in the passes of one.
static void merge_request(RequestCost *cost, const RequestCost *more) {
    for (MemoryStage stage = STAGE_PORT; stage < STAGE_COUNT; stage++)
        cost->cycles[stage] += more->cycles[stage];
    cost->past_l1 = MAX(cost->past_l1, more->past_l1);
    cost->past_l2 = MAX(cost->past_l2, more->past_l2);
}

static RequestCost deal_request(const ReplayMaker *maker, const MachineOp *op) {
    SiteDealer *site = op->site == NO_INDEX ? NULL : &maker->sites[op->site];
    bool needs_no_trace = op->sass.kind <= SASS_STORE_LOCAL;
    if (!site || !site->kept) {
        if (op->sass.guarded && !needs_no_trace) return (RequestCost){0};
        return traffic_of_untraced(maker->traffic, &op->sass);
    }
    uint64_t first = (uint64_t)site->position;
    site->position += site->per_run;
    uint64_t end = MIN((uint64_t)site->position, first + site->kept);
    if (first == end) {
        if (op->sass.guarded) return (RequestCost){0};
        RequestCost again = nth_request(maker, op, MAX(first, 1) - 1);
        return (RequestCost){{again.cycles[STAGE_L1]}, .space = again.space, .turns = again.turns};
    }
    RequestCost cost = nth_request(maker, op, first);
    for (uint64_t nth = first + 1; nth < end && cost.space == SIM_SPACE_GLOBAL; nth++) {
        RequestCost more = nth_request(maker, op, nth);
        merge_request(&cost, &more);
    }
    return cost;
}

static void add_step(ReplayMaker *maker, const BasicBlock *block, double weight) {
    GArray *requests = maker->replay.requests;
    guint first = requests->len, turns = 1;
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        if (!sass_is_memory(&op->sass)) continue;
        RequestCost cost = deal_request(maker, op);
        bool in_registers = maker->cure.kind == CURE_LOCAL && maker->cure.place == op->place;
        if (in_registers && cost.space == SIM_SPACE_LOCAL) cost = (RequestCost){0};
        if (block->retries && op->sass.kind == SASS_SWAP_SHARED) turns = MAX(cost.turns, 1);
        g_array_append_val(requests, cost);
    }
    guint count = requests->len - first;
    for (guint i = 0; i < (turns - 1) * count; i++) {
        RequestCost again = g_array_index(requests, RequestCost, first + i);
        g_array_append_val(requests, again);
    }
    for (guint turn = 0; turn < turns; turn++)
        g_array_append_val(maker->replay.steps, ((ReplayStep){block, (float)weight}));
}

// Were the lanes that agree in the same warps, each warp would run a block only for its share of
// the lanes that did. Warps take turns at the fractions.
static BlockRuns without_divergence(const ReplayMaker *maker, const BasicBlock *block,
                                    BlockRuns runs, guint warp) {
    const double golden = 0.6180339887;
    SegmentTally tally = warp_tally(maker->warp, block->home);
    bool meets = block->ops[block->op_count - 1].sass.kind == SASS_BARRIER;
    if (!tally.visits || tally.parted_at != maker->cure.place || meets) return runs;
    double share = (double)tally.lanes / tally.visits / maker->warp->lanes;
    double turn = golden * (warp + (guint)block->home);
    runs.all = floor(runs.all * share + turn - floor(turn));
    runs.listed = (uint32_t)MIN(runs.listed, runs.all);
    return runs;
}

WarpReplay warp_replay(const KernelPaths *paths, const LaunchTraffic *traffic, guint warp,
                       double thinning, LineCure cure) {
    const KernelTrace *trace = paths->trace;
    const WarpPath *path = &paths->warps[warp];
    const WarpTrace *traced = &trace_block(trace, warp / trace->warps)->warps[warp % trace->warps];
    g_autofree SiteDealer *sites = g_new0(SiteDealer, trace->sites->len + 1);
    g_autofree uint32_t *by_site = g_new(uint32_t, traced->requests->len + 1);
    g_autofree uint32_t *left = g_new0(uint32_t, paths->map->blocks->len + 1);
    g_autofree double *weights = g_new0(double, paths->map->blocks->len + 1);
    ReplayMaker maker = {traffic,
                         traced,
                         cure,
                         sites,
                         by_site,
                         {g_array_new(false, false, sizeof(ReplayStep)),
                          g_array_new(false, false, sizeof(RequestCost))}};
    for (guint i = 0; i < paths->map->blocks->len; i++) {
        const BasicBlock *block = block_at(paths->map, i);
        BlockRuns runs = path->runs[i];
        if (!runs.listed) continue;
        if (cure.kind == CURE_DIVERGENCE) runs = without_divergence(&maker, block, runs, warp);
        left[i] = kept_runs(runs, thinning);
        weights[i] = runs.all / MAX(left[i], 1);
        count_site_runs(&maker, block, path->runs[i].all, left[i]);
    }
    prepare_sites(&maker);
    for (guint i = 0; i < path->blocks->len; i++) {
        guint block = g_array_index(path->blocks, guint, i);
        if (!left[block]) continue;
        left[block]--;
        add_step(&maker, block_at(paths->map, block), weights[block]);
    }
    return maker.replay;
}

void warp_replay_clear(WarpReplay *replay) {
    g_clear_pointer(&replay->steps, g_array_unref);
    g_clear_pointer(&replay->requests, g_array_unref);
}
