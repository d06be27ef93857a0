#include "estimate/sharing.h"

#include "sim/machine/cost.h"

#include <math.h>

// Sums over all arrays, of the room that they take in a cache.
typedef struct {
    const KernelTrace *trace;
    const Placement *placement;
    double wave_blocks; // That run at once on the whole card.
    double grid_bytes, wave_bytes, block_bytes;
    double block_random_bytes, block_ordered_bytes; // Distinct, and moved.
} GridTotals;

// The C library's pow differs from one machine to the next in its last bit.
static double power(double base, double exponent) {
    uint64_t whole = (uint64_t)MIN(exponent, 1e15);
    double result = 1 - (exponent - (double)whole) * (1 - base);
    for (; whole; whole /= 2, base *= base) {
        if (whole % 2) result *= base;
    }
    return MAX(result, 0);
}

// The distinct bytes that `blocks` touch within `range`, if each touches `bytes` of it.
static double cover(const ArrayUse *use, double bytes, double blocks, double range) {
    if (!use->is_random) return MIN(blocks * bytes, range);
    return range * (1 - power(1 - MIN(bytes / range, 1), blocks));
}

// The part of the array in which the blocks that run at once are at work.
static double wave_range(const GridTotals *totals, const ArrayUse *use) {
    double moves = (use->extent_bytes - use->span_bytes) / MAX(totals->trace->blocks - 1, 1);
    return use->span_bytes + (totals->wave_blocks - 1) * moves;
}

static double grid_cover(const GridTotals *totals, const ArrayUse *use, double bytes) {
    return bytes > 0 ? MAX(cover(use, bytes, totals->trace->blocks, use->extent_bytes), bytes) : 0;
}

static double wave_cover(const GridTotals *totals, const ArrayUse *use, double bytes) {
    return bytes > 0 ? MAX(cover(use, bytes, totals->wave_blocks, wave_range(totals, use)), bytes)
                     : 0;
}

// An array that is both read and written takes its room once.
static void add_array(GridTotals *totals, const ArrayUse uses[DIRECTION_COUNT]) {
    double grid = 0, wave = 0;
    for (const ArrayUse *use = uses; use < uses + DIRECTION_COUNT; use++) {
        grid = MAX(grid, grid_cover(totals, use, use->line_bytes));
        wave = MAX(wave, wave_cover(totals, use, use->line_bytes));
        double own = grid_cover(totals, use, use->bytes) / totals->trace->blocks;
        bool roams = use->is_random && wave_range(totals, use) > use->extent_bytes / 2;
        if (roams) totals->block_random_bytes += use->bytes;
        if (!roams) totals->block_ordered_bytes += own;
    }
    totals->grid_bytes += grid;
    totals->wave_bytes += wave;
    totals->block_bytes += MAX(uses[BY_READS].line_bytes, uses[BY_WRITES].line_bytes);
}

CacheReach placement_l1(const Placement *placement) {
    const double least_left = 0.1;
    CacheReach l1 = placement->card->l1;
    double left = MAX(1 - placement->shared_bytes / l1.loses_bytes, least_left);
    return (CacheReach){l1.keeps_bytes * left, l1.loses_bytes * left};
}

// Of `blocks` that each touch a share of an array, how often one is not the first at its bytes.
static double repeat_share(double share, double blocks) {
    return MAX(1 - (1 - power(1 - share, blocks)) / (blocks * share), 0);
}

// The blocks of one multiprocessor come from all over the grid.
static void share_l1(const GridTotals *totals, const ArrayUse *use, ArraySharing *sharing) {
    const Placement *placement = totals->placement;
    CacheReach l1 = placement_l1(placement);
    double share = MIN(use->bytes / grid_cover(totals, use, use->bytes), 1);
    // A random load takes a sector, and not the whole fetch.
    if (use->is_random && use->lane_bytes < use->bytes / 4) share /= 2;
    double together = repeat_share(share, placement->resident);
    double remembered = (l1.keeps_bytes + l1.loses_bytes) / 2 / totals->block_bytes;
    double earlier = 0;
    if (remembered > 1 && placement->sm_blocks > placement->resident)
        earlier = MIN(repeat_share(share, placement->sm_blocks), 1 - power(1 - share, remembered));
    if (use->is_random && remembered < placement->resident) together = MIN(together, earlier);
    sharing->l1_hit = MAX(together, earlier);
    sharing->l1_wait = 1 - (use->is_random ? sharing->l1_hit : earlier);
    sharing->l1_crowd = placement->resident * (1 - together);
}

// Random addresses find what L2 still holds of their range, beside the data that streams through.
static double random_miss(const GridTotals *totals, const ArrayUse *use, Direction direction) {
    const CardProfile *card = totals->placement->card;
    double held = direction == BY_READS ? card->l2_random_read_bytes : card->l2_random_write_bytes;
    double range = wave_range(totals, use), miss = 1;
    for (int i = 0; i < 8; i++) {
        double own = miss * use->bytes;
        double all =
            miss * MAX(totals->block_random_bytes, use->bytes) + totals->block_ordered_bytes;
        // What is wanted often enough stays, however much else goes by.
        double streamed =
            MIN(1 - own / all, range / held * totals->block_ordered_bytes / use->bytes);
        miss = MAX(1 - held * (1 - streamed) / range, 0);
        if (miss == 0) break;
    }
    return miss;
}

static void share_l2(const GridTotals *totals, const ArrayUse *use, Direction direction,
                     ArraySharing *sharing) {
    const Placement *placement = totals->placement;
    CacheReach l2 = placement->card->l2;
    double blocks = totals->trace->blocks, touched = blocks * use->bytes;
    double distinct = grid_cover(totals, use, use->bytes);
    double by_waves =
        MAX(wave_cover(totals, use, use->bytes) * blocks / totals->wave_blocks, distinct);
    // What is written need not be there, and leaves L2 only when it must.
    double since = direction == BY_READS ? placement->bytes_since_use : 0;
    double cold = cache_miss_share(l2, totals->grid_bytes + since);
    double moved = distinct * cold;
    if (use->is_random) {
        sharing->l2_again = random_miss(totals, use, direction);
        moved = MAX(moved, sharing->l2_again * touched);
        sharing->l2_wait = moved / touched;
    } else {
        moved += (by_waves - distinct) * cache_miss_share(l2, totals->wave_bytes);
        sharing->l2_wait = moved / by_waves;
    }
    sharing->l2_miss = moved / touched;
    sharing->l2_crowd = wave_cover(totals, use, use->line_bytes) / use->line_bytes;
}

// Sectors that lie far apart waste part of each row that the memory opens.
static double stride_factor(const CardProfile *card, const char *ladder, double first,
                            double stride) {
    enum { WIDEST_STRIDE = 256 };
    double base = card_figure(card, ladder, first);
    double factor =
        base > 0 ? card_figure(card, ladder, CLAMP(stride, first, WIDEST_STRIDE)) / base : 1;
    return MAX(factor, 1);
}

static void cost_sectors(const GridTotals *totals, const ArrayUse uses[DIRECTION_COUNT],
                         Direction direction, ArraySharing *sharing) {
    const double nearly_all = 0.9;
    const CardProfile *card = totals->placement->card;
    const ArrayUse *use = &uses[direction];
    double distinct = grid_cover(totals, use, use->bytes);
    double sectors_a_line = use->bytes / use->line_bytes * LINE_SECTORS;
    double sparseness = use->extent_bytes / distinct;
    sharing->useful = MIN(use->lane_bytes * totals->trace->blocks / distinct, 1);
    if (sharing->l2_again > 0) sharing->useful = MIN(use->lane_bytes / use->bytes, 1);
    bool is_read_too =
        direction == BY_WRITES && sharing->useful < nearly_all && uses[BY_READS].bytes == 0;
    sharing->sector_bytes = is_read_too ? 2 * SECTOR_BYTES : SECTOR_BYTES;
    sharing->sector_ns = sharing->sector_bytes * card->dram_byte_ns;
    if (sharing->l2_again > 0) {
        double line_ns =
            direction == BY_READS ? card->dram_random_read_ns : card->dram_random_write_ns;
        if (direction == BY_WRITES && !is_read_too) line_ns -= card->dram_random_read_ns;
        sharing->sector_ns = MAX(sharing->sector_ns, line_ns / sectors_a_line);
    } else if (sectors_a_line < nearly_all * LINE_SECTORS && direction == BY_READS) {
        sharing->sector_ns *=
            stride_factor(card, "dram_load_ns_by_stride", FETCH_BYTES, FETCH_BYTES * sparseness);
    } else if (sectors_a_line < nearly_all * LINE_SECTORS) {
        sharing->sector_ns *=
            stride_factor(card, "dram_store_ns_by_stride", SECTOR_BYTES, SECTOR_BYTES * sparseness);
    }
}

// A footprint near the size of L2 may hit or miss, by how the cache happens to fill.
static double doubt_of(const GridTotals *totals) {
    const double margin = 1.3;
    CacheReach l2 = totals->placement->card->l2;
    bool is_near = totals->grid_bytes > l2.keeps_bytes / margin &&
                   totals->grid_bytes < l2.loses_bytes * margin;
    return is_near || totals->block_random_bytes > totals->block_ordered_bytes ? 1 : 0;
}

GridSharing grid_sharing(const KernelTrace *trace, const GridFootprint *footprint,
                         const Placement *placement) {
    GridTotals totals = {trace, placement,
                         MIN(trace->blocks, (double)placement->resident * placement->card->sms)};
    for (guint i = 0; i < trace->arrays->len; i++) add_array(&totals, footprint->uses[i]);
    GridSharing sharing = {g_malloc0_n(trace->arrays->len + 1, sizeof *sharing.arrays),
                           totals.grid_bytes, doubt_of(&totals)};
    for (guint i = 0; i < trace->arrays->len; i++) {
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            const ArrayUse *use = &footprint->uses[i][direction];
            if (use->bytes == 0) continue;
            share_l1(&totals, use, &sharing.arrays[i][direction]);
            share_l2(&totals, use, direction, &sharing.arrays[i][direction]);
            cost_sectors(&totals, footprint->uses[i], direction, &sharing.arrays[i][direction]);
        }
    }
    return sharing;
}
