#include "sim/machine/order.h"

#include "sim/machine/signal.h"

// Clocks are short, so one moves only if an access has been stamped with it.
uint32_t order_tick(Block *block, Warp *warp) {
    if (!warp->stamped) return warp->clock;
    block->out_of_clocks |= warp->clock == LAST_CLOCK;
    warp->clock = MIN(warp->clock + 1, LAST_CLOCK);
    warp->stamped = false;
    return warp->clock;
}

void order_lanes(Machine *machine, uint32_t mask) {
    Warp *warp = machine->warp;
    if (!machine->hazards) return;
    uint32_t now = order_tick(machine->block, warp);
    if (warp->signals) signal_share_in_warp(machine, mask);
    if (!(warp->live & ~mask)) {
        warp->synced = now;
        return;
    }
    if (!warp->knows_lane) warp->knows_lane = g_malloc0(SIM_LANES * sizeof *warp->knows_lane);
    uint32_t joined[SIM_LANES] = {0};
    FOR_EACH_ACTIVE (lane, mask) {
        FOR_EACH_LANE (i) joined[i] = MAX(joined[i], warp->knows_lane[lane][i]);
        joined[lane] = now;
    }
    FOR_EACH_ACTIVE (lane, mask) memcpy(warp->knows_lane[lane], joined, sizeof joined);
}

void order_arrive(Machine *machine, Warp *warp, Barrier *barrier) {
    for (unsigned i = 0; i < MOST_WARPS; i++)
        barrier->knows_warp[i] = MAX(barrier->knows_warp[i], warp->knows_warp[i]);
    barrier->knows_warp[warp->index] = order_tick(machine->block, warp);
}

void order_pass(Machine *machine, const Barrier *barrier, uint32_t waiting_warps) {
    Block *block = machine->block;
    FOR_EACH_ACTIVE (index, waiting_warps)
        memcpy(block->warps[index].knows_warp, barrier->knows_warp, sizeof barrier->knows_warp);
    if (block->has_news) signal_share_in_block(machine, barrier->warps, waiting_warps);
}

static void zero_clocks(const MemoryView *view, uint32_t tag) {
    const Records *records = &view->records;
    uint64_t *const sorts[] = {records->write, records->second_write, records->read,
                               records->second_read};
    for (size_t sort = 0; records->write && sort < G_N_ELEMENTS(sorts); sort++) {
        for (uint64_t i = 0; i <= view->bytes >> records->shift; i++) {
            uint64_t *record = &sorts[sort][i];
            if (!*record || record_block(*record) != tag) continue;
            // Clock 1, so that no record becomes none.
            *record = (*record & ~((uint64_t)LAST_CLOCK << CLOCK_SHIFT)) | 1ull << CLOCK_SHIFT;
        }
    }
}

// At a barrier all that the block has done is past, so it can all be given one early clock.
static uint32_t restart_clocks(Machine *machine) {
    Block *block = machine->block;
    GHashTableIter each;
    machine_need_order(machine);
    g_hash_table_iter_init(&each, machine->views);
    for (MemoryView *view; g_hash_table_iter_next(&each, NULL, (void **)&view);)
        zero_clocks(view, block_tag(block));
    for (unsigned i = 0; i < machine->job->shared_count; i++)
        zero_clocks(&block->shared[i], block_tag(block));
    g_hash_table_remove_all(machine->more_readers);
    for (unsigned i = 0; i < machine->job->warp_count; i++) order_forget(&block->warps[i]);
    machine->unchecked |= block->out_of_clocks;
    block->out_of_clocks = false;
    return 2;
}

void order_forget(Warp *warp) {
    warp->synced = 0;
    memset(warp->knows_warp, 0, sizeof warp->knows_warp);
    if (warp->knows_lane) memset(warp->knows_lane, 0, SIM_LANES * sizeof *warp->knows_lane);
}

void order_whole_block(Machine *machine) {
    Block *block = machine->block;
    unsigned warp_count = machine->job->warp_count;
    uint32_t clock = 0, all = UINT32_MAX >> (MOST_WARPS - warp_count);
    for (unsigned i = 0; i < warp_count; i++) {
        uint32_t own = order_tick(block, &block->warps[i]);
        clock = MAX(clock, own);
    }
    if (clock > LAST_CLOCK / 2) clock = restart_clocks(machine);
    for (unsigned i = 0; i < warp_count; i++) block->warps[i].clock = clock;
    block->barrier_clock = clock;
    if (block->has_news) signal_share_in_block(machine, all, all);
    block->has_news = false;
}

bool order_before(const Machine *machine, uint64_t record, unsigned lane) {
    const Warp *warp = machine->warp;
    if (record_block(record) == block_tag(machine->block)) {
        uint32_t clock = record_clock(record);
        unsigned other_warp = record_thread(record) / SIM_LANES;
        // Whatever orders an access moves its warp's clock first.
        if (clock >= machine->block->warps[other_warp].clock) return false;
        if (clock < warp->knows_warp[other_warp]) return true;
        bool in_warp = other_warp == warp->index && warp->knows_lane;
        if (in_warp && clock < warp->knows_lane[lane][record_lane(record)]) return true;
    }
    return warp->signals && signal_has_shown(machine, record, lane);
}
