#include "estimate/paths.h"

#include <math.h>

// One warp's progress through a family.
typedef struct {
    double ahead; // How many visits to its home are paid for.
    uint32_t visits, next_version;
} FamilyCursor;

typedef struct {
    const KernelTrace *trace;
    const BlockMap *map;
    const WarpTrace *warp;
    WarpPath *path;
    FamilyCursor *cursors;
} WarpWalk;

// The mean number of visits to a segment from entering a loop to leaving it.
static double rounds_of(const WarpWalk *walk, int32_t segment, int32_t loop) {
    double entries = warp_tally(walk->warp, loop).entries;
    return warp_tally(walk->warp, segment).visits / MAX(entries, 1);
}

static bool is_better(const BasicBlock *block, const BasicBlock *best, uint32_t rounds_left) {
    bool fits = block->copies <= rounds_left, best_fits = best->copies <= rounds_left;
    if (fits != best_fits) return fits;
    return fits ? block->copies > best->copies : block->copies < best->copies;
}

// The most unrolled version that the loop has enough rounds left for.
static guint choose_version(const WarpWalk *walk, const BlockFamily *family, uint32_t visits) {
    const guint *versions = (const guint *)family->versions->data;
    int32_t loop = trace_segment(walk->trace, family->home)->loop;
    guint best = versions[0];
    if (family->versions->len == 1 || loop == NO_INDEX) return best;
    uint32_t rounds = (uint32_t)MAX(round(rounds_of(walk, family->home, loop)), 1);
    for (guint i = 1; i < family->versions->len; i++) {
        if (is_better(block_at(walk->map, versions[i]), block_at(walk->map, best),
                      rounds - visits % rounds))
            best = versions[i];
    }
    return best;
}

static void visit_family(const WarpWalk *walk, guint number) {
    const double rounding = 1e-6;
    const BlockFamily *family = &g_array_index(walk->map->families, BlockFamily, number);
    FamilyCursor *cursor = &walk->cursors[number];
    if (cursor->ahead < 1 - rounding) {
        guint version;
        if (family->flattened == NO_INDEX) {
            version = choose_version(walk, family, cursor->visits);
            cursor->ahead += block_at(walk->map, version)->copies;
        } else {
            // No loop goes round these, so each runs once while the PTX's loop does.
            guint count = family->versions->len;
            version = g_array_index(family->versions, guint, cursor->next_version++ % count);
            cursor->ahead += MAX(rounds_of(walk, family->home, family->flattened) / count, 1);
        }
        g_array_append_val(walk->path->blocks, version);
        walk->path->runs[version].listed++;
    }
    cursor->ahead--;
    cursor->visits++;
}

// A flattened family's blocks may be too few in the listed rounds to be scaled up from them.
static double count_all_runs(const WarpWalk *walk) {
    double instructions = 0;
    for (guint i = 0; i < walk->map->families->len; i++) {
        const BlockFamily *family = &g_array_index(walk->map->families, BlockFamily, i);
        const FamilyCursor *cursor = &walk->cursors[i];
        if (!cursor->visits) continue;
        uint32_t visits = warp_tally(walk->warp, family->home).visits;
        double scale = MAX(visits / (cursor->visits + cursor->ahead), 1);
        for (guint nth = 0; nth < family->versions->len; nth++) {
            guint version = g_array_index(family->versions, guint, nth);
            BlockRuns *runs = &walk->path->runs[version];
            runs->all = runs->listed * scale;
            instructions += runs->all * block_at(walk->map, version)->op_count;
        }
    }
    return instructions;
}

static double walk_warp(const KernelPaths *paths, const WarpTrace *warp, WarpPath *path) {
    const BlockMap *map = paths->map;
    g_autofree FamilyCursor *cursors = g_new0(FamilyCursor, map->families->len + 1);
    *path = (WarpPath){g_array_new(false, false, sizeof(guint)),
                       g_new0(BlockRuns, map->blocks->len + 1)};
    WarpWalk walk = {paths->trace, map, warp, path, cursors};
    for (guint i = 0; i < warp->runs->len; i++) {
        SegmentRun run = g_array_index(warp->runs, SegmentRun, i);
        guint first = map->first_family[run.segment], end = map->first_family[run.segment + 1];
        for (uint32_t repeat = 0; first < end && repeat < run.repeats; repeat++) {
            for (guint family = first; family < end; family++) visit_family(&walk, family);
        }
    }
    return count_all_runs(&walk);
}

KernelPaths *kernel_paths_new(const KernelTrace *trace) {
    KernelPaths *paths = g_new(KernelPaths, 1);
    guint count = trace->sampled->len * trace->warps;
    *paths = (KernelPaths){trace, block_map_new(trace), g_new(WarpPath, count),
                           g_new0(double, trace->sampled->len)};
    for (guint i = 0; i < count; i++) {
        const WarpTrace *warp = &trace_block(trace, i / trace->warps)->warps[i % trace->warps];
        paths->instructions[i / trace->warps] += walk_warp(paths, warp, &paths->warps[i]);
    }
    return paths;
}

void kernel_paths_free(KernelPaths *paths) {
    if (!paths) return;
    for (guint i = 0; i < paths->trace->sampled->len * paths->trace->warps; i++) {
        g_array_unref(paths->warps[i].blocks);
        g_free(paths->warps[i].runs);
    }
    block_map_free(paths->map);
    g_free(paths->warps);
    g_free(paths->instructions);
    g_free(paths);
}
