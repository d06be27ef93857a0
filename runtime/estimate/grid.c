#include "estimate/grid.h"

#include <math.h>

enum {
    FOLLOWED_INSTRUCTIONS = 120 * 1000, // About 5 ms of the host's time.
    FEWEST_WAVES = 3,                   // The first, one to show the steady rate, and the last.
    MOST_WAVES = 24,
    MOST_THINNING = 1 << 24,
};

// As many as the budget allows, with as many in the last wave as the real one has.
static guint blocks_to_follow(const Placement *placement, double length) {
    double resident = placement->resident, last_wave = fmod(placement->sm_blocks, resident);
    double waves = floor((FOLLOWED_INSTRUCTIONS / length - last_wave) / resident);
    waves = CLAMP(waves, FEWEST_WAVES, MOST_WAVES);
    return (guint)MIN(waves * resident + last_wave, placement->sm_blocks);
}

static double choose_thinning(const KernelPaths *paths, guint blocks) {
    const double step = 1.5, gain = 0.95;
    double thinning = 1, length = replay_length(paths, 1);
    double shortest = replay_length(paths, MOST_THINNING);
    while (length * blocks > FOLLOWED_INSTRUCTIONS && gain * length > shortest) {
        thinning *= MAX(step, length * blocks / FOLLOWED_INSTRUCTIONS / step);
        length = replay_length(paths, thinning);
    }
    return thinning;
}

static int by_length(const void *first, const void *second, void *data) {
    const double *instructions = data;
    guint a = *(const guint *)first, b = *(const guint *)second;
    if (instructions[a] != instructions[b]) return instructions[a] > instructions[b] ? -1 : 1;
    return (int)a - (int)b;
}

static int by_number(const void *first, const void *second) {
    return (int)*(const guint *)first - (int)*(const guint *)second;
}

// In the grid's order. With few blocks to a multiprocessor, the one that has the longest ends last.
static GArray *choose_blocks(const KernelPaths *paths, guint count) {
    guint sampled = paths->trace->sampled->len;
    g_autoptr(GArray) longest = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < sampled; i++) g_array_append_val(longest, i);
    g_array_sort_with_data(longest, by_length, paths->instructions);
    GArray *chosen = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < count; i++)
        g_array_append_val(chosen, g_array_index(longest, guint, (gsize)i * sampled / count));
    g_array_sort(chosen, by_number);
    return chosen;
}

static double instructions_of(const KernelPaths *paths, const guint *blocks, guint first,
                              guint end) {
    double sum = 0;
    for (guint i = first; i < end; i++) sum += paths->instructions[blocks[i]];
    return sum;
}

// From the starts of the last wave's blocks, against those of the second. A block starts when one
// of the wave before it ends.
static double steady_cycles_a_block(const KernelPaths *paths, const SmWork *work,
                                    const SmOutcome *outcome) {
    guint resident = (guint)work->traffic->placement.resident, count = work->block_count;
    guint apart = (count / resident - 2) * resident;
    double cycles = 0, instructions = 0;
    for (guint last = count - resident; last < count; last++) {
        cycles += outcome->starts[last] - outcome->starts[last - apart];
        instructions +=
            instructions_of(paths, work->blocks, last - apart - resident, last - resident);
    }
    return cycles / instructions * instructions_of(paths, work->blocks, 0, count) / count;
}

static WarpReplay *make_replays(const KernelPaths *paths, const LaunchTraffic *traffic,
                                const GArray *blocks, LineCure cure) {
    unsigned warps = paths->trace->warps;
    double thinning = choose_thinning(paths, blocks->len);
    WarpReplay *replays = g_new0(WarpReplay, paths->trace->sampled->len * warps);
    for (guint i = 0; i < blocks->len; i++) {
        guint first = g_array_index(blocks, guint, i) * warps;
        for (guint warp = first; warp < first + warps && !replays[warp].steps; warp++)
            replays[warp] = warp_replay(paths, traffic, warp, thinning, cure);
    }
    return replays;
}

GridTime grid_time(const KernelPaths *paths, const LaunchTraffic *traffic, LineCure cure) {
    const Placement *placement = &traffic->placement;
    const CardProfile *card = placement->card;
    guint count = blocks_to_follow(placement, replay_length(paths, 1));
    g_autoptr(GArray) blocks = choose_blocks(paths, count);
    g_autofree WarpReplay *replays = make_replays(paths, traffic, blocks, cure);
    SmWork work = {traffic, replays, (const guint *)blocks->data, count, cure};
    double block_cycles = card->block_start_ns * card->cycles_per_ns;
    GridTime time = {.start_cycles = paths->trace->blocks * block_cycles,
                     .scale = placement->sm_blocks / count,
                     .followed = sm_run(&work)};
    time.cycles = time.followed.cycles;
    if (count < placement->sm_blocks)
        time.cycles +=
            (placement->sm_blocks - count) * steady_cycles_a_block(paths, &work, &time.followed);
    for (SmUnit unit = 0; unit < UNIT_COUNT; unit++)
        time.cycles = MAX(time.cycles, time.followed.busy[unit] * time.scale);
    // The multiprocessor that ends last is the one that got its first block last.
    time.cycles += (placement->sharers - 1) * block_cycles;
    time.cycles = MAX(time.cycles, time.start_cycles);
    for (guint i = 0; i < paths->trace->sampled->len * paths->trace->warps; i++)
        warp_replay_clear(&replays[i]);
    return time;
}
