// Chooses the warps to trace, and sorts their steps by line. Few are kept, since recordings hold
// them.
#include "survey/records.h"

#include <string.h>

enum {
    ROUNDS_TRACED = 32,
    ROUNDS_OF_FIRST_WARP = 12, // Enough for every level of a tree sum in the largest block.
    ROUNDS_OF_OTHER_WARPS = 3,
    MOST_JOINED_BRANCHES = 64,
};

static guint64 volume(SimDim dim) {
    return (guint64)dim.x * dim.y * dim.z;
}

static void ask_for(SimLaunch *launch, guint64 block, unsigned warp) {
    Index3 index = index3_of((gint64)block, index3_from(launch->grid));
    SimDim dim = {(uint32_t)index.x, (uint32_t)index.y, (uint32_t)index.z};
    for (unsigned i = 0; i < launch->trace.count; i++) {
        bool same_block = memcmp(&launch->trace.warps[i].block, &dim, sizeof dim) == 0;
        if (same_block && launch->trace.warps[i].warp == warp) return;
    }
    launch->trace.warps[launch->trace.count++] = (SimWarp){dim, warp};
}

void ledger_ask_for_trace(const Ledger *ledger, const char *name, gint64 edge, SimLaunch *launch) {
    const KernelRecord *record = g_hash_table_lookup(ledger->by_name, name);
    guint64 blocks = volume(launch->grid), threads = volume(launch->block);
    if (blocks == 0 || threads == 0) return;
    // A small first launch is often only a warm-up.
    if (record && record->warps->len > 0) {
        Index3 traced = record->kernel.grid;
        if (blocks / 2 < (guint64)traced.x * (guint64)traced.y * (guint64)traced.z) return;
    }
    unsigned last_warp = (unsigned)(threads - 1) / WARP_LANES;
    // In a block of rows, the second warp is the one that starts the second row.
    unsigned second_warp = launch->block.y > 1 ? MAX(launch->block.x / WARP_LANES, 1) : 1;
    launch->trace.rounds = ROUNDS_TRACED;
    ask_for(launch, 0, 0);
    ask_for(launch, 0, MIN(second_warp, last_warp));
    ask_for(launch, MIN(1, blocks - 1), 0);
    // The last is the warp that the data's edge runs through. With rows, every warp meets it.
    unsigned edge_warp = edge < 0 ? last_warp : (unsigned)(edge % launch->block.x) / WARP_LANES;
    ask_for(launch, blocks - 1, launch->block.y > 1 ? 0 : edge_warp);
}

static int most_rounds(int warp) {
    return warp == 0 ? ROUNDS_OF_FIRST_WARP : ROUNDS_OF_OTHER_WARPS;
}

static WarpStep *last_of(GArray *steps, int warp) {
    for (guint i = steps->len; i-- > 0;) {
        WarpStep *step = &g_array_index(steps, WarpStep, i);
        if (step->warp == warp) return step;
    }
    return NULL;
}

static WarpStep next_of(GArray *steps, StepKind kind, const SimStep *traced) {
    const WarpStep *last = last_of(steps, (int)traced->traced);
    return (WarpStep){.kind = kind,
                      .warp = (int)traced->traced,
                      .round = last ? last->round + 1 : 0,
                      .lanes = traced->mask};
}

static void take_access(AccessRecord *record, const SimStep *traced) {
    WarpStep step = next_of(record->steps, STEP_ACCESS, traced);
    if (step.round >= most_rounds(step.warp)) return;
    memcpy(step.offsets, traced->offsets, sizeof step.offsets);
    step.cost = (int)traced->units;
    step.least = (int)traced->least;
    g_array_append_val(record->steps, step);
}

// Lanes that leave the line for the same other line have taken one path, as those of `a && b` do.
static void add_path(WarpStep *step, Place own, guint32 lanes, Place next) {
    if (!lanes) return;
    int at = 0;
    while (at < step->path_count &&
           (place_equal(next, own) || !place_equal(step->paths[at].next, next)))
        at++;
    at = MIN(at, MOST_PATHS - 1);
    if (at == step->path_count) step->paths[step->path_count++] = (Path){0, next};
    step->paths[at].lanes |= lanes;
}

// The branch instructions that make up one warp's latest step on one line. Other lines may come
// between them, since some paths run to their end before the rest have parted.
typedef struct {
    unsigned instructions[MOST_JOINED_BRANCHES];
    int count;
} OpenBranch;

// A switch, or a condition with && or ||, is several branch instructions, each for the lanes of one
// earlier path. This removes that path from the step, if there is one.
static bool continues(const OpenBranch *open, const LineRecord *line, WarpStep *step,
                      const SimStep *traced) {
    if (!step || open->count == MOST_JOINED_BRANCHES) return false;
    for (int i = 0; i < open->count; i++) {
        if (open->instructions[i] == traced->instruction) return false;
    }
    for (int i = 0; i < step->path_count; i++) {
        const Path *path = &step->paths[i];
        bool stays = path->next.line == 0 || place_equal(path->next, line->place);
        if (!stays || path->lanes != traced->mask) continue;
        step->paths[i] = step->paths[--step->path_count];
        return true;
    }
    return false;
}

static void take_branch(Ledger *ledger, LineRecord *line, OpenBranch *open, const SimStep *traced) {
    if (!continues(open, line, last_of(line->branches, (int)traced->traced), traced)) {
        WarpStep step = next_of(line->branches, STEP_BRANCH, traced);
        g_array_append_val(line->branches, step);
        open->count = 0;
    }
    open->instructions[open->count++] = traced->instruction;
    WarpStep *step = last_of(line->branches, (int)traced->traced);
    add_path(step, line->place, traced->mask & traced->taken,
             ledger_place(ledger, traced->taken_place));
    add_path(step, line->place, traced->mask & ~traced->taken,
             ledger_place(ledger, traced->other_place));
}

static int by_lowest_lane(const void *a, const void *b) {
    return g_bit_nth_lsf(((const Path *)a)->lanes, -1) -
           g_bit_nth_lsf(((const Path *)b)->lanes, -1);
}

static bool are_alike(const WarpStep *a, const WarpStep *b) {
    bool alike = a->lanes == b->lanes && a->path_count == b->path_count;
    for (int i = 0; alike && i < a->path_count; i++) {
        alike = a->paths[i].lanes == b->paths[i].lanes &&
                place_equal(a->paths[i].next, b->paths[i].next);
    }
    return alike;
}

// Keeps only the rounds in which the lanes did something new.
static void thin_out(GArray *steps) {
    WarpStep latest[SIM_TRACED_WARPS];
    int kept[SIM_TRACED_WARPS] = {0};
    guint length = 0;
    for (guint i = 0; i < steps->len; i++) {
        WarpStep step = g_array_index(steps, WarpStep, i);
        qsort(step.paths, (size_t)step.path_count, sizeof(Path), by_lowest_lane);
        bool repeats = kept[step.warp] > 0 && are_alike(&step, &latest[step.warp]);
        if (repeats || kept[step.warp] == most_rounds(step.warp)) continue;
        kept[step.warp]++;
        latest[step.warp] = g_array_index(steps, WarpStep, length++) = step;
    }
    g_array_set_size(steps, length);
}

static bool offset_of_thread(const KernelRecord *kernel, const AccessRecord *record, int thread,
                             gint64 *offset) {
    for (guint i = 0; i < record->steps->len; i++) {
        const WarpStep *step = &g_array_index(record->steps, WarpStep, i);
        TracedWarp warp = g_array_index(kernel->warps, TracedWarp, step->warp);
        bool in_first_block = index3_rank(warp.block, kernel->kernel.grid) == 0;
        if (step->round > 0 || !in_first_block || warp.warp != thread / WARP_LANES) continue;
        *offset = step->offsets[thread % WARP_LANES];
        return step->lanes >> thread % WARP_LANES & 1;
    }
    return false;
}

static bool y_is_adjacent(const KernelRecord *kernel, const AccessRecord *record) {
    gint64 first = 0, below = 0;
    return kernel->kernel.block.y > 1 && offset_of_thread(kernel, record, 0, &first) &&
           offset_of_thread(kernel, record, kernel->kernel.block.x, &below) &&
           ABS(below - first) <= record->access.bytes;
}

static void forget_trace(KernelRecord *kernel) {
    g_array_set_size(kernel->warps, 0);
    for (guint i = 0; i < kernel->lines->len; i++) {
        LineRecord *line = g_ptr_array_index(kernel->lines, i);
        g_array_set_size(line->branches, 0);
        g_array_set_size(line->runs, 0);
        for (guint k = 0; k < line->accesses->len; k++)
            g_array_set_size(((AccessRecord *)g_ptr_array_index(line->accesses, k))->steps, 0);
    }
}

static void finish_trace(KernelRecord *kernel) {
    for (guint i = 0; i < kernel->lines->len; i++) {
        LineRecord *line = g_ptr_array_index(kernel->lines, i);
        thin_out(line->branches);
        thin_out(line->runs);
        for (guint k = 0; k < line->accesses->len; k++) {
            AccessRecord *record = g_ptr_array_index(line->accesses, k);
            record->access.y_is_adjacent = y_is_adjacent(kernel, record);
        }
    }
}

void records_take_trace(Ledger *ledger, const Entry *entry, const SimReport *report) {
    KernelRecord *kernel = records_kernel(ledger, entry->name);
    g_autoptr(GHashTable) open = g_hash_table_new_full(NULL, NULL, NULL, g_free); // By line.
    forget_trace(kernel);
    for (unsigned i = 0; i < entry->launch->trace.count; i++) {
        TracedWarp warp = {index3_from(entry->launch->trace.warps[i].block),
                           (int)entry->launch->trace.warps[i].warp};
        g_array_append_val(kernel->warps, warp);
    }
    for (unsigned i = 0; i < report->step_count; i++) {
        const SimStep *traced = &report->steps[i];
        LineRecord *line = records_line(kernel, ledger_place(ledger, traced->place));
        if (traced->kind == SIM_STEP_ACCESS) {
            int array = records_array(ledger, entry, &traced->array, false);
            take_access(records_access(line, array, traced->access, traced->access_bytes), traced);
        } else if (traced->kind == SIM_STEP_BRANCH) {
            if (!g_hash_table_contains(open, line))
                g_hash_table_insert(open, line, g_new0(OpenBranch, SIM_TRACED_WARPS));
            OpenBranch *warps = g_hash_table_lookup(open, line);
            take_branch(ledger, line, &warps[traced->traced], traced);
        } else if (traced->kind == SIM_STEP_LINE) {
            WarpStep step = next_of(line->runs, STEP_PLAIN, traced);
            if (step.round < ROUNDS_TRACED) g_array_append_val(line->runs, step);
        }
    }
    finish_trace(kernel);
}
