#include "estimate/footprint.h"

#include "sim/machine/cost.h"

// Numbers a block's lines as they are met, by open addressing.
typedef struct {
    uint64_t *lines; // Plus one.
    uint32_t *numbers;
    uint32_t mask, count;
} LineNumbers;

// One array's use by one block, or by all that were sampled.
typedef struct {
    double bytes, line_bytes, lane_bytes, random_bytes, span_bytes;
    double kept_bytes; // Those of `bytes` that the trace shows.
    uint64_t low, high;
} UseSum;

Direction direction_of(const KernelTrace *trace, const TracedRequest *request) {
    SassKind kind = trace_site(trace, request->site)->sass.kind;
    return kind == SASS_STORE || kind == SASS_ATOMIC ? BY_WRITES : BY_READS;
}

static uint32_t number_line(LineNumbers *table, uint64_t line) {
    uint32_t slot = (uint32_t)(line * 0x9e3779b97f4a7c15u >> 32) & table->mask;
    while (table->lines[slot] && table->lines[slot] != line + 1) slot = (slot + 1) & table->mask;
    if (!table->lines[slot]) {
        table->lines[slot] = line + 1;
        table->numbers[slot] = table->count++;
    }
    return table->numbers[slot];
}

static void number_lines(const BlockTrace *block, BlockLines *lines) {
    uint32_t size = 2u << g_bit_storage(block->touches->len);
    g_autofree uint64_t *keys = g_new0(uint64_t, size);
    g_autofree uint32_t *numbers = g_new(uint32_t, size);
    LineNumbers table = {keys, numbers, size - 1};
    lines->numbers = g_new(uint32_t, block->touches->len + 1);
    for (guint i = 0; i < block->touches->len; i++)
        lines->numbers[i] = number_line(&table, g_array_index(block->touches, LineTouch, i).line);
    lines->line_count = table.count;
}

// The later half of what was kept stands for what was not.
static OrderedRequest weigh(const WarpTrace *warp, uint32_t index, uint32_t *seen) {
    uint16_t site = request_at(warp, index)->site;
    SiteTally tally = warp->sites[site];
    uint32_t nth = seen[site]++, half = tally.kept / 2;
    float weight = nth < half ? 1 : (float)(tally.all - half) / (float)(tally.kept - half);
    return (OrderedRequest){.index = index,
                            .ends_site = nth + 1 == tally.kept && tally.all > tally.kept,
                            .weight = weight};
}

static uint32_t next_global(const WarpTrace *warp, uint32_t index) {
    while (index < warp->requests->len && request_at(warp, index)->space != SIM_SPACE_GLOBAL)
        index++;
    return index;
}

static GArray *order_requests(const KernelTrace *trace, const BlockTrace *block) {
    enum { ROUNDS_AT_A_BARRIER = 8 };
    GArray *order = g_array_new(false, false, sizeof(OrderedRequest));
    g_autofree uint32_t *seen = g_new0(uint32_t, (gsize)trace->warps * trace->sites->len + 1);
    uint32_t next[SIM_LANES] = {0}, barriers = 0;
    for (uint32_t round = 0; barriers != UINT32_MAX; round++) {
        uint32_t earliest = UINT32_MAX;
        for (unsigned i = 0; i < trace->warps; i++) {
            const WarpTrace *warp = &block->warps[i];
            next[i] = next_global(warp, next[i]);
            if (next[i] == warp->requests->len) continue;
            earliest = MIN(earliest, request_at(warp, next[i])->barriers);
            if (request_at(warp, next[i])->barriers > barriers) continue;
            OrderedRequest ordered = weigh(warp, next[i]++, seen + (gsize)i * trace->sites->len);
            ordered.round = round;
            ordered.warp = (uint8_t)i;
            g_array_append_val(order, ordered);
        }
        if (earliest > barriers) round += ROUNDS_AT_A_BARRIER;
        barriers = MAX(barriers, earliest);
    }
    return order;
}

static bool is_random(const AccessSite *site) {
    enum { FEWEST_TO_JUDGE = 6 };
    return site->jumps >= FEWEST_TO_JUDGE && site->jumps > 2 * site->steps;
}

static void add_touch(UseSum *sum, uint8_t *seen, const LineTouch *touch, uint8_t sectors,
                      double weight) {
    double fresh = SECTOR_BYTES * __builtin_popcount(sectors & ~*seen);
    sum->bytes += weight * fresh;
    sum->kept_bytes += fresh;
    sum->line_bytes += *seen ? 0 : weight * LINE_BYTES;
    sum->lane_bytes += weight * touch->bytes;
    sum->low = sum->high ? MIN(sum->low, touch->line * LINE_BYTES) : touch->line * LINE_BYTES;
    sum->high = MAX(sum->high, (touch->line + 1) * LINE_BYTES);
    *seen |= sectors;
}

static void sum_block(const KernelTrace *trace, const BlockTrace *block, const BlockLines *lines,
                      UseSum *sums) {
    g_autofree uint8_t *seen = g_new0(uint8_t, DIRECTION_COUNT * (gsize)lines->line_count + 1);
    for (guint i = 0; i < lines->order->len; i++) {
        const OrderedRequest *ordered = &g_array_index(lines->order, OrderedRequest, i);
        const TracedRequest *request = request_at(&block->warps[ordered->warp], ordered->index);
        Direction direction = direction_of(trace, request);
        UseSum *sum = &sums[DIRECTION_COUNT * request->array + direction];
        double before = sum->bytes;
        for (uint32_t t = request->first_touch; t < request->first_touch + request->lines; t++) {
            const LineTouch *touch = &g_array_index(block->touches, LineTouch, t);
            uint8_t sectors =
                direction == BY_READS ? fetched_sectors(touch->sectors) : touch->sectors;
            add_touch(sum, &seen[DIRECTION_COUNT * lines->numbers[t] + direction], touch, sectors,
                      ordered->weight);
        }
        if (is_random(trace_site(trace, request->site))) sum->random_bytes += sum->bytes - before;
    }
}

static void add_block(UseSum *all, const UseSum *own, double array_bytes) {
    if (!own->high) return;
    // What was not kept is taken to go on as the rest began.
    double span = (double)(own->high - own->low) * own->bytes / own->kept_bytes;
    span = MIN(span, array_bytes);
    all->bytes += MIN(own->bytes, span);
    all->line_bytes += MIN(own->line_bytes, span);
    all->lane_bytes += own->lane_bytes;
    all->random_bytes += MIN(own->bytes, span) * own->random_bytes / own->bytes;
    all->span_bytes += span;
    all->low = all->high ? MIN(all->low, own->low) : own->low;
    all->high = MAX(all->high, own->high);
}

// The sampled blocks are spread over the grid, so the others reach only a little further.
static ArrayUse use_of(const KernelTrace *trace, const UseSum *all, double array_bytes) {
    double count = trace->sampled->len, span = all->span_bytes / count;
    double reached = MAX((double)(all->high - all->low), span), extent = reached;
    if (count < trace->blocks)
        extent = count > 1 ? reached + 2 * (reached - span) / (count - 1) : array_bytes;
    return (ArrayUse){.bytes = all->bytes / count,
                      .line_bytes = all->line_bytes / count,
                      .lane_bytes = all->lane_bytes / count,
                      .span_bytes = span,
                      .extent_bytes = MAX(MIN(extent, array_bytes), span),
                      .is_random = 2 * all->random_bytes > all->bytes};
}

static double whole_lines_of(const KernelTrace *trace, size_t use) {
    uint64_t bytes = g_array_index(trace->arrays, TraceArray, use / DIRECTION_COUNT).bytes;
    uint64_t lines = (bytes + LINE_BYTES - 1) / LINE_BYTES;
    return (double)lines * LINE_BYTES;
}

GridFootprint *grid_footprint_new(const KernelTrace *trace) {
    size_t count = DIRECTION_COUNT * (size_t)trace->arrays->len;
    GridFootprint *footprint = g_new(GridFootprint, 1);
    *footprint = (GridFootprint){g_new0(BlockLines, trace->sampled->len), trace->sampled->len,
                                 g_malloc0_n(trace->arrays->len + 1, sizeof *footprint->uses)};
    g_autofree UseSum *all = g_new0(UseSum, count + 1);
    for (guint i = 0; i < trace->sampled->len; i++) {
        g_autofree UseSum *own = g_new0(UseSum, count + 1);
        BlockLines *lines = &footprint->blocks[i];
        lines->order = order_requests(trace, trace_block(trace, i));
        number_lines(trace_block(trace, i), lines);
        sum_block(trace, trace_block(trace, i), lines, own);
        for (size_t use = 0; use < count; use++)
            add_block(&all[use], &own[use], whole_lines_of(trace, use));
    }
    for (size_t use = 0; use < count; use++) {
        if (!all[use].high) continue;
        footprint->uses[use / DIRECTION_COUNT][use % DIRECTION_COUNT] =
            use_of(trace, &all[use], whole_lines_of(trace, use));
    }
    return footprint;
}

void grid_footprint_free(GridFootprint *footprint) {
    if (!footprint) return;
    for (guint i = 0; i < footprint->block_count; i++) {
        g_array_unref(footprint->blocks[i].order);
        g_free(footprint->blocks[i].numbers);
    }
    g_free(footprint->blocks);
    g_free(footprint->uses);
    g_free(footprint);
}
