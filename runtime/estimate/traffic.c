// A block's own reuse is followed line by line. Each cache has a clock that counts the bytes that
// come into it, from this block and from those beside it, and a line is still there if the clock
// has not moved too far since its last use.
#include "estimate/traffic.h"

#include "sim/machine/cost.h"

enum { ALL_SECTORS = (1 << LINE_SECTORS) - 1, LINES_A_PAGE = 32, LINES_A_SLICE = 4 };

// One line, as a block has left it.
typedef struct {
    double l1_clock, l2_clock;
    uint8_t in_l1, in_l2, written; // A bit for each sector.
    // Its last miss, which another warp that asks at the same time must wait for too.
    uint8_t warp;
    uint32_t round;
    float past_l1, past_l2;
} CachedLine;

typedef struct {
    double l1, l2;
} CacheClocks;

// What a request does, summed over its lines.
typedef struct {
    double lines, l2_ns, flits, dram_sectors;
    double in_l1, in_l2; // The chances that all its data is.
} LineSums;

// The atomics that go to one slice of L2, or to one sector.
typedef struct {
    double ns;
    unsigned blocks, last_block;
    uint16_t array;
} HotSpot;

typedef struct {
    LaunchTraffic *traffic;
    const CardProfile *card;
    CacheReach l1;
    GHashTable *hot_spots;
    double *atomic_turns; // For each array, by all sampled blocks.
    double dram_read_bytes, dram_write_bytes;

    unsigned block;
    CachedLine *lines;
    CacheClocks clocks;
    CacheClocks *site_clocks; // How far each site's requests have moved them.
} CacheWalk;

static double count_sectors(unsigned sectors) {
    return __builtin_popcount(sectors & ALL_SECTORS);
}

// From the whole card's nanoseconds.
static float shared_cycles(const LaunchTraffic *traffic, double ns) {
    return (float)(ns * traffic->placement.sharers * traffic->placement.card->cycles_per_ns);
}

static void cost_stages(const LaunchTraffic *traffic, const LineSums *sums, double sector_ns,
                        RequestCost *cost) {
    const CardProfile *card = traffic->placement.card;
    double flit_cycles = MAX(card->port_flit_cycles, shared_cycles(traffic, card->card_flit_ns));
    cost->cycles[STAGE_PORT] =
        (float)(sums->lines * card->port_load_cycles + sums->flits * flit_cycles);
    cost->cycles[STAGE_L2] = shared_cycles(traffic, sums->l2_ns + sums->flits * card->l2_flit_ns);
    cost->cycles[STAGE_DRAM] = shared_cycles(traffic, sums->dram_sectors * sector_ns);
    cost->past_l1 = (float)(1 - sums->in_l1);
    cost->past_l2 = (float)(1 - sums->in_l2);
}

static double l2_load_ns(const CardProfile *card, double lines, double sectors) {
    return MAX(lines * card->l2_line_ns, sectors * card->l2_sector_ns);
}

// ---- Requests that need no history ----

static float l1_cycles(const CardProfile *card, const TracedRequest *request) {
    return (float)MAX(request->wavefronts, request->lines * card->l1_line_cycles);
}

// Stores go through to L2, and loads find in L1 what it can hold of the stacks.
static RequestCost cost_local(const LaunchTraffic *traffic, const TracedRequest *request,
                              bool stores) {
    const CardProfile *card = traffic->placement.card;
    RequestCost cost = {
        {l1_cycles(card, request)}, .space = SIM_SPACE_LOCAL, .lines = request->lines};
    double miss = stores ? 1 : traffic->local_l1_miss;
    LineSums sums = {.dram_sectors = miss * request->sectors * traffic->local_l2_miss,
                     .in_l1 = 1 - miss,
                     .in_l2 = 1 - miss * traffic->local_l2_miss};
    if (stores) {
        bool is_whole = request->lines == request->least_wavefronts;
        sums.flits = request->sectors + (is_whole ? 0 : request->lines);
    } else {
        sums.lines = miss * request->lines;
        sums.l2_ns = miss * l2_load_ns(card, request->lines, request->sectors);
    }
    cost_stages(traffic, &sums, SECTOR_BYTES * card->dram_copy_byte_ns, &cost);
    return cost;
}

static RequestCost cost_on_chip(const LaunchTraffic *traffic, const TracedRequest *request,
                                const Sass *sass) {
    const CardProfile *card = traffic->placement.card;
    RequestCost cost = {
        {request->wavefronts}, .space = request->space, .turns = request->wavefronts};
    if (request->space == SIM_SPACE_LOCAL)
        return cost_local(traffic, request,
                          sass->kind == SASS_STORE || sass->kind == SASS_STORE_LOCAL);
    if (request->space == SIM_SPACE_CONSTANT)
        cost.cycles[STAGE_L1] *= (float)card->ops[SASS_LOAD_CONSTANT].issue_cycles;
    if (sass->kind == SASS_SWAP_SHARED) cost.cycles[STAGE_L1] = (float)card->shared_swap_cycles;
    return cost;
}

RequestCost traffic_of_untraced(const LaunchTraffic *traffic, const Sass *sass) {
    uint8_t words = (uint8_t)MAX(sass->bytes / 4, 1);
    TracedRequest request = {.space = SIM_SPACE_SHARED, .wavefronts = 1};
    if (sass->kind == SASS_LOAD_CONSTANT) request.space = SIM_SPACE_CONSTANT;
    if (sass->kind == SASS_LOAD_LOCAL || sass->kind == SASS_STORE_LOCAL) {
        request = (TracedRequest){.space = SIM_SPACE_LOCAL,
                                  .lines = words,
                                  .sectors = (uint8_t)(LINE_SECTORS * words),
                                  .wavefronts = words,
                                  .least_wavefronts = words};
    }
    return cost_on_chip(traffic, &request, sass);
}

// ---- Global memory ----

// A request's turn at one of its lines.
typedef struct {
    const OrderedRequest *ordered;
    const TracedRequest *request;
    const ArraySharing *sharing;
    const LineTouch *touch;
    CachedLine *line;
} LineVisit;

// Brings the line into L1, and gives the chance that what it had there was gone.
static double use_l1(CacheWalk *walk, const LineVisit *visit) {
    const double mostly = 0.5;
    CachedLine *line = visit->line;
    double lost = line->in_l1 ? cache_miss_share(walk->l1, walk->clocks.l1 - line->l1_clock) : 1;
    walk->clocks.l1 += lost * LINE_BYTES * visit->sharing->l1_crowd;
    line->l1_clock = walk->clocks.l1;
    line->in_l1 = (uint8_t)(visit->touch->sectors | (lost > mostly ? 0 : line->in_l1));
    return lost;
}

static double use_l2(CacheWalk *walk, const LineVisit *visit) {
    CachedLine *line = visit->line;
    double lost = cache_miss_share(walk->card->l2, walk->clocks.l2 - line->l2_clock);
    if (visit->sharing->l2_again > 0) lost = visit->sharing->l2_again;
    walk->clocks.l2 += (line->in_l2 ? lost : 1) * LINE_BYTES * visit->sharing->l2_crowd;
    line->l2_clock = walk->clocks.l2;
    return lost;
}

static void load_line(CacheWalk *walk, const LineVisit *visit, bool skips_l1, LineSums *sums) {
    const ArraySharing *sharing = visit->sharing;
    CachedLine *line = visit->line;
    unsigned wanted = visit->touch->sectors, fresh = wanted & ~line->in_l1;
    unsigned fetched = fetched_sectors((uint8_t)wanted), unfetched = fetched & ~line->in_l2;
    double gone = skips_l1 ? 1 : use_l1(walk, visit),
           first_miss = skips_l1 ? 1 : 1 - sharing->l1_hit;
    double asks = fresh ? first_miss : gone;
    sums->lines += asks;
    sums->l2_ns +=
        l2_load_ns(walk->card, asks,
                   count_sectors(fresh) * first_miss + count_sectors(wanted & ~fresh) * gone);
    double lost = (fresh ? 1 : gone) * use_l2(walk, visit);
    line->in_l2 |= (uint8_t)fetched;
    sums->dram_sectors += count_sectors(unfetched) * sharing->l2_miss +
                          count_sectors(fetched & ~unfetched) * lost * MAX(sharing->l2_miss, gone);

    double past_l1 = fresh && !skips_l1 ? sharing->l1_wait : gone;
    double past_l2 = unfetched ? sharing->l2_wait : lost;
    bool is_on_its_way =
        line->warp != visit->ordered->warp && visit->ordered->round <= line->round + 1;
    if (is_on_its_way) {
        past_l1 = MAX(past_l1, line->past_l1);
        past_l2 = MAX(past_l2, line->past_l2);
    }
    if (fresh || gone > 0) {
        line->warp = visit->ordered->warp;
        line->round = visit->ordered->round;
        line->past_l1 = (float)past_l1;
        line->past_l2 = (float)past_l2;
    }
    sums->in_l1 *= 1 - MAX(past_l1, past_l2);
    sums->in_l2 *= 1 - past_l2;
}

static void add_heat(CacheWalk *walk, uint64_t key, uint16_t array, double ns) {
    HotSpot *spot = g_hash_table_lookup(walk->hot_spots, GSIZE_TO_POINTER(key));
    if (!spot) {
        spot = g_new0(HotSpot, 1);
        g_hash_table_insert(walk->hot_spots, GSIZE_TO_POINTER(key), spot);
    }
    spot->blocks += !spot->blocks || spot->last_block != walk->block;
    spot->last_block = walk->block;
    spot->array = array;
    spot->ns += ns;
}

// A slice serves a sector at a time, and a real number's sum must be done before the next begins.
static void queue_atomic(CacheWalk *walk, const LineVisit *visit) {
    const LineTouch *touch = visit->touch;
    uint16_t array = visit->request->array;
    double turns = (double)touch->turns * visit->ordered->weight;
    walk->atomic_turns[array] += turns;
    bool is_plain_line = touch->sectors == ALL_SECTORS && touch->turns == LINE_SECTORS;
    double turn_ns =
        is_plain_line ? walk->card->atomic_line_ns / LINE_SECTORS : walk->card->atomic_turn_ns;
    add_heat(walk, touch->line / LINES_A_SLICE << 4, array, turns * turn_ns);
    if (visit->request->floating && count_sectors(touch->sectors) == 1)
        add_heat(walk, touch->line << 4 | touch->sectors, array,
                 turns * walk->card->float_atomic_turn_ns);
}

static void write_line(CacheWalk *walk, const LineVisit *visit, bool is_atomic, LineSums *sums) {
    const LineTouch *touch = visit->touch;
    CachedLine *line = visit->line;
    if (is_atomic) {
        queue_atomic(walk, visit);
        sums->flits += touch->turns;
        sums->l2_ns += touch->turns * MAX(walk->card->l2_atomic_ns - walk->card->l2_flit_ns, 0);
        sums->in_l1 = 0;
        sums->in_l2 *= 1 - (touch->sectors & ~line->in_l2 ? visit->sharing->l2_wait : 0);
    } else {
        use_l1(walk, visit);
        sums->flits += count_sectors(touch->sectors) + (touch->bytes < LINE_BYTES);
    }
    double lost = use_l2(walk, visit);
    sums->dram_sectors += count_sectors(touch->sectors & ~line->written) * visit->sharing->l2_miss +
                          count_sectors(touch->sectors & line->written) * lost;
    line->written |= touch->sectors;
    line->in_l2 |= touch->sectors;
}

// The requests that the trace did not keep moved the clocks as those that it kept did.
static void move_clocks_on(CacheWalk *walk, const WarpTrace *warp, const OrderedRequest *ordered,
                           CacheClocks before) {
    uint16_t site = request_at(warp, ordered->index)->site;
    CacheClocks *moved =
        &walk->site_clocks[ordered->warp * walk->traffic->trace->sites->len + site];
    moved->l1 += walk->clocks.l1 - before.l1;
    moved->l2 += walk->clocks.l2 - before.l2;
    if (!ordered->ends_site) return;
    double more = (double)warp->sites[site].all / warp->sites[site].kept - 1;
    walk->clocks.l1 += more * moved->l1;
    walk->clocks.l2 += more * moved->l2;
}

static void cost_global(CacheWalk *walk, const BlockLines *lines, const OrderedRequest *ordered) {
    LaunchTraffic *traffic = walk->traffic;
    const BlockTrace *block = trace_block(traffic->trace, walk->block);
    const WarpTrace *warp = &block->warps[ordered->warp];
    const TracedRequest *request = request_at(warp, ordered->index);
    const Sass *sass = &trace_site(traffic->trace, request->site)->sass;
    Direction direction = direction_of(traffic->trace, request);
    LineVisit visit = {ordered, request, &traffic->sharing.arrays[request->array][direction]};
    LineSums sums = {.in_l1 = 1, .in_l2 = 1};
    CacheClocks before = walk->clocks;
    RequestCost *cost = &traffic->costs[warp->first_request + ordered->index];
    *cost = (RequestCost){
        {l1_cycles(walk->card, request)}, .space = SIM_SPACE_GLOBAL, .lines = request->lines};
    for (uint32_t t = request->first_touch; t < request->first_touch + request->lines; t++) {
        visit.touch = &g_array_index(block->touches, LineTouch, t);
        visit.line = &walk->lines[lines->numbers[t]];
        if (direction == BY_READS) load_line(walk, &visit, sass->skips_l1, &sums);
        if (direction == BY_WRITES) write_line(walk, &visit, sass->kind == SASS_ATOMIC, &sums);
        cost->page = (uint16_t)(visit.touch->line / LINES_A_PAGE);
    }
    cost_stages(traffic, &sums, visit.sharing->sector_ns, cost);
    if (sass->kind == SASS_ATOMIC) cost->cycles[STAGE_HOT] = (float)sums.flits;
    double bytes = sums.dram_sectors * ordered->weight;
    if (direction == BY_WRITES) walk->dram_write_bytes += bytes * SECTOR_BYTES;
    walk->dram_read_bytes += bytes * (visit.sharing->sector_bytes - direction * SECTOR_BYTES);
    move_clocks_on(walk, warp, ordered, before);
}

static void cost_block(CacheWalk *walk, const BlockLines *lines) {
    LaunchTraffic *traffic = walk->traffic;
    const KernelTrace *trace = traffic->trace;
    g_autofree CachedLine *cached = g_new0(CachedLine, lines->line_count + 1);
    g_autofree CacheClocks *site_clocks = g_new0(CacheClocks, trace->warps * trace->sites->len + 1);
    walk->lines = cached;
    walk->site_clocks = site_clocks;
    walk->clocks = (CacheClocks){0};
    for (guint i = 0; i < lines->order->len; i++)
        cost_global(walk, lines, &g_array_index(lines->order, OrderedRequest, i));
    const WarpTrace *warps = trace_block(trace, walk->block)->warps;
    for (const WarpTrace *warp = warps; warp < warps + trace->warps; warp++) {
        for (guint i = 0; i < warp->requests->len; i++) {
            const TracedRequest *request = request_at(warp, i);
            if (request->space == SIM_SPACE_GLOBAL) continue;
            traffic->costs[warp->first_request + i] =
                cost_on_chip(traffic, request, &trace_site(trace, request->site)->sass);
        }
    }
}

// A place that several sampled blocks go to is taken to be wanted by as large a share of the grid.
static HotSpot find_hottest(const CacheWalk *walk) {
    const KernelTrace *trace = walk->traffic->trace;
    HotSpot hottest = {0}, *spot;
    GHashTableIter each;
    g_hash_table_iter_init(&each, walk->hot_spots);
    while (g_hash_table_iter_next(&each, NULL, (void **)&spot)) {
        bool is_shared = spot->blocks > 1 || trace->sampled->len == 1;
        double ns = is_shared ? spot->ns * trace->blocks / trace->sampled->len : spot->ns;
        if (ns > hottest.ns || (ns == hottest.ns && spot->array < hottest.array))
            hottest = (HotSpot){.ns = ns, .array = spot->array};
    }
    return hottest;
}

// Until now an atomic's cycles at STAGE_HOT were its turns. Reads and writes that take turns at the
// card's memory slow each other.
static void finish_costs(const CacheWalk *walk) {
    LaunchTraffic *traffic = walk->traffic;
    const KernelTrace *trace = traffic->trace;
    const CardProfile *card = walk->card;
    double scale = trace->blocks / trace->sampled->len;
    double bytes = walk->dram_read_bytes + walk->dram_write_bytes;
    double mixed = 2 * MIN(walk->dram_read_bytes, walk->dram_write_bytes) / MAX(bytes, 1);
    float slower = (float)(1 + mixed * (card->dram_copy_byte_ns / card->dram_byte_ns - 1));
    traffic->dram_bytes = bytes * scale;
    traffic->dram_queue_cycles =
        (1 - mixed) * card->dram_queue_cycles + mixed * card->dram_copy_queue_cycles;
    HotSpot hottest = find_hottest(walk);
    float turn_cycles =
        hottest.ns > 0
            ? shared_cycles(traffic, hottest.ns / scale / walk->atomic_turns[hottest.array])
            : 0;
    for (guint i = 0; i < trace->sampled->len * trace->warps; i++) {
        const WarpTrace *warp = &trace_block(trace, i / trace->warps)->warps[i % trace->warps];
        for (guint index = 0; index < warp->requests->len; index++) {
            RequestCost *cost = &traffic->costs[warp->first_request + index];
            cost->cycles[STAGE_HOT] *=
                request_at(warp, index)->array == hottest.array ? turn_cycles : 0;
            cost->cycles[STAGE_DRAM] *= slower;
        }
    }
}

LaunchTraffic *launch_traffic_new(const KernelTrace *trace, const GridFootprint *footprint,
                                  Placement placement) {
    double stack_bytes = (double)trace->code->stack_bytes * trace->threads * placement.resident;
    // A stack is used in no fixed order, so L2 keeps as much of them as it has room for.
    double all_stacks = MAX(stack_bytes * placement.sharers, 1);
    LaunchTraffic *traffic = g_new(LaunchTraffic, 1);
    *traffic =
        (LaunchTraffic){.trace = trace,
                        .placement = placement,
                        .sharing = grid_sharing(trace, footprint, &placement),
                        .costs = g_new0(RequestCost, trace->request_count + 1),
                        .local_l1_miss = cache_miss_share(placement_l1(&placement), stack_bytes),
                        .local_l2_miss = MAX(1 - placement.card->l2.loses_bytes / all_stacks, 0)};
    g_autoptr(GHashTable) hot_spots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree double *atomic_turns = g_new0(double, trace->arrays->len + 1);
    CacheWalk walk = {traffic, placement.card, placement_l1(&placement), hot_spots, atomic_turns};
    for (; walk.block < trace->sampled->len; walk.block++)
        cost_block(&walk, &footprint->blocks[walk.block]);
    finish_costs(&walk);
    return traffic;
}

void launch_traffic_free(LaunchTraffic *traffic) {
    if (!traffic) return;
    g_free(traffic->sharing.arrays);
    g_free(traffic->costs);
    g_free(traffic);
}

// What L2 sends is at least what the memory sends it, and in whole lines.
static void gather_lanes(const LaunchTraffic *traffic, const TracedRequest *request,
                         RequestCost *cost) {
    const CardProfile *card = traffic->placement.card;
    Direction direction = direction_of(traffic->trace, request);
    const ArraySharing *sharing = &traffic->sharing.arrays[request->array][direction];
    double least = MIN(request->least_wavefronts * LINE_SECTORS, request->sectors);
    double moved = cost->cycles[STAGE_DRAM] / shared_cycles(traffic, sharing->sector_ns);
    LineSums sums = {.dram_sectors = moved * sharing->useful};
    if (direction == BY_READS) sums.l2_ns = least * card->l2_sector_ns;
    if (direction == BY_READS) sums.lines = request->least_wavefronts;
    if (direction == BY_WRITES) sums.flits = least;
    RequestCost gathered = *cost;
    cost_stages(traffic, &sums, SECTOR_BYTES * card->dram_copy_byte_ns, &gathered);
    for (MemoryStage stage = STAGE_PORT; stage < STAGE_COUNT; stage++)
        cost->cycles[stage] = MIN(cost->cycles[stage], gathered.cycles[stage]);
    cost->cycles[STAGE_HOT] = 0;
    cost->lines = request->least_wavefronts;
}

RequestCost traffic_side_by_side(const LaunchTraffic *traffic, const TracedRequest *request,
                                 RequestCost cost) {
    if (request->space == SIM_SPACE_GLOBAL) gather_lanes(traffic, request, &cost);
    if (trace_site(traffic->trace, request->site)->sass.kind != SASS_SWAP_SHARED)
        cost.cycles[STAGE_L1] = request->least_wavefronts;
    cost.turns = 1;
    return cost;
}
