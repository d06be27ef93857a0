#include "estimate/blocks.h"

#include "estimate/flow.h"

#include <math.h>

// A loop of the machine code, and the loop of the PTX that it came from.
typedef struct {
    int32_t start, end, loop;
} MachineLoop;

// How many instructions of one kind a block has from one PTX line.
typedef struct {
    int ptx_line;
    uint8_t kind;
    uint32_t count;
} LineYield;

typedef struct {
    const KernelTrace *trace;
    BlockMap *map;
    GArray *loops;     // Of MachineLoop.
    GPtrArray *yields; // For each block, an array of LineYield in order.
} BlockMatcher;

static int32_t segment_of(const KernelTrace *trace, int ptx_line) {
    const TraceLine *line = trace_line_of(trace, ptx_line);
    return line ? line->segment : NO_INDEX;
}

// ---- Homes ----

// The assembler never runs one of these where the program would not.
static bool has_effect(const Sass *sass) {
    bool is_spill = sass->kind == SASS_LOAD_LOCAL || sass->kind == SASS_STORE_LOCAL;
    if (sass->guarded || is_spill || sass->kind == SASS_LOAD_CONSTANT) return false;
    return sass_is_memory(sass) || sass->kind == SASS_SHUFFLE;
}

static int32_t home_by_ending(const KernelTrace *trace, const Sass *last) {
    int32_t number = segment_of(trace, last->ptx_line);
    if (number == NO_INDEX || last->kind == SASS_BARRIER) return number;
    const TraceSegment *segment = trace_segment(trace, number);
    bool decides =
        last->kind >= SASS_BRANCH && last->kind <= SASS_LEAVE && last->branch == BRANCH_MAYBE;
    return decides && segment->branches && segment->last_line == last->ptx_line ? number : NO_INDEX;
}

static int32_t home_by_votes(const KernelTrace *trace, const BasicBlock *block, bool by_effects) {
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    int32_t winner = NO_INDEX;
    int most = 0;
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        int32_t segment = segment_of(trace, op->sass.ptx_line);
        if (segment == NO_INDEX || (by_effects && !has_effect(&op->sass))) continue;
        int own = GPOINTER_TO_INT(g_hash_table_lookup(votes, GINT_TO_POINTER(segment)));
        own += op->sass.guarded ? 1 : 2;
        g_hash_table_insert(votes, GINT_TO_POINTER(segment), GINT_TO_POINTER(own));
        if (own >= most) winner = segment;
        most = MAX(most, own);
    }
    return winner;
}

// A block that holds a predicated `if` runs as often as what stands around that.
static int32_t around_predicated(const KernelTrace *trace, const BasicBlock *block, int32_t home) {
    int32_t loop = trace_segment(trace, home)->loop, busiest = home;
    bool is_predicated = false;
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        int32_t other = segment_of(trace, op->sass.ptx_line);
        if (other == NO_INDEX || trace_segment(trace, other)->loop != loop) continue;
        is_predicated |= other == home && op->sass.guarded && op->sass.kind != SASS_BRANCH;
        if (trace_segment(trace, other)->visits > trace_segment(trace, busiest)->visits)
            busiest = other;
    }
    return is_predicated ? busiest : home;
}

static int32_t find_home(const KernelTrace *trace, const BasicBlock *block) {
    if (block->start == 0) return 0;
    int32_t home = home_by_ending(trace, &trace->code->code[block->end - 1]);
    if (home == NO_INDEX) home = home_by_votes(trace, block, true);
    if (home != NO_INDEX) return home;
    home = home_by_votes(trace, block, false);
    return home == NO_INDEX ? home : around_predicated(trace, block, home);
}

// ---- Loops ----

static void find_machine_loops(BlockMatcher *matcher) {
    const KernelTrace *trace = matcher->trace;
    for (guint i = 0; i < matcher->map->blocks->len; i++) {
        const BasicBlock *block = block_at(matcher->map, i);
        const Sass *last = &trace->code->code[block->end - 1];
        bool goes_back =
            last->kind == SASS_BRANCH && last->target >= 0 && last->target < block->end;
        if (!goes_back || block->retries || block->home == NO_INDEX) continue;
        MachineLoop loop = {last->target, block->end, trace_segment(trace, block->home)->loop};
        g_array_append_val(matcher->loops, loop);
    }
}

static bool goes_round(const BlockMatcher *matcher, const BasicBlock *block, int32_t loop) {
    for (guint i = 0; i < matcher->loops->len; i++) {
        const MachineLoop *own = &g_array_index(matcher->loops, MachineLoop, i);
        if (own->loop == loop && own->start <= block->start && block->end <= own->end) return true;
    }
    return false;
}

static int32_t find_flattened(const BlockMatcher *matcher, const BasicBlock *block) {
    int32_t flattened = NO_INDEX, loop = trace_segment(matcher->trace, block->home)->loop;
    while (loop != NO_INDEX && !goes_round(matcher, block, loop)) {
        flattened = loop;
        loop = trace_segment(matcher->trace, loop)->outer;
    }
    return flattened;
}

// ---- Copies ----

static int by_line_and_kind(const void *first, const void *second) {
    const LineYield *a = first, *b = second;
    return a->ptx_line != b->ptx_line ? a->ptx_line - b->ptx_line : a->kind - b->kind;
}

// One addition may become any of the integer kinds, as suits the pipes.
static GArray *count_yields(const BasicBlock *block) {
    GArray *yields = g_array_new(false, false, sizeof(LineYield));
    for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
        uint8_t kind = op->sass.kind <= SASS_UNIFORM ? SASS_INTEGER : op->sass.kind;
        g_array_append_val(yields, ((LineYield){op->sass.ptx_line, kind, 1}));
    }
    g_array_sort(yields, by_line_and_kind);
    LineYield *all = (LineYield *)yields->data;
    guint last = 0;
    for (guint i = 1; i < yields->len; i++) {
        if (by_line_and_kind(&all[last], &all[i]) == 0) {
            all[last].count++;
        } else {
            all[++last] = all[i];
        }
    }
    return g_array_set_size(yields, last + 1);
}

// What one line says of the number of copies, and how many instructions say so.
typedef struct {
    double copies, weight;
} CopiesVote;

static int by_copies(const void *first, const void *second) {
    const CopiesVote *a = first, *b = second;
    return (a->copies > b->copies) - (a->copies < b->copies);
}

static double median_vote(GArray *votes) {
    double left = 0;
    g_array_sort(votes, by_copies);
    for (guint i = 0; i < votes->len; i++) left += g_array_index(votes, CopiesVote, i).weight / 2;
    for (guint i = 0; i < votes->len; i++) {
        left -= g_array_index(votes, CopiesVote, i).weight;
        if (left <= 0) return g_array_index(votes, CopiesVote, i).copies;
    }
    return 1;
}

// How many times `a` holds what `b` does, or 0 unless each is mostly the other's lines. The blocks
// that one line is split into all have some integers and branches, so those alone prove nothing.
static double times_as_much(const BlockMatcher *matcher, guint a, guint b) {
    const double mostly = 0.6;
    const GArray *own = matcher->yields->pdata[a], *other = matcher->yields->pdata[b];
    g_autoptr(GArray) votes = NULL;
    double own_shared = 0, other_shared = 0;
    int first_line = 0;
    bool is_telling = false;
    for (guint i = 0, j = 0; i < own->len && j < other->len;) {
        const LineYield *x = &g_array_index(own, LineYield, i);
        const LineYield *y = &g_array_index(other, LineYield, j);
        int order = by_line_and_kind(x, y);
        i += order <= 0;
        j += order >= 0;
        if (order) continue;
        if (!first_line) first_line = x->ptx_line;
        is_telling |=
            x->ptx_line != first_line || (x->kind != SASS_INTEGER && x->kind != SASS_BRANCH);
        own_shared += x->count;
        other_shared += y->count;
        if (!votes) votes = g_array_new(false, false, sizeof(CopiesVote));
        g_array_append_val(votes, ((CopiesVote){(double)x->count / y->count, x->count + y->count}));
    }
    if (!is_telling || own_shared < mostly * block_at(matcher->map, a)->op_count ||
        other_shared < mostly * block_at(matcher->map, b)->op_count)
        return 0;
    return median_vote(votes);
}

// With no other version to go by: most instructions of real arithmetic or memory come one to a
// line. An integer line seldom makes more than three, but a remainder makes a dozen, so those are
// asked only where there is no other.
static double copies_by_itself(const BlockMatcher *matcher, guint index) {
    enum { MOST_FROM_AN_INTEGER_LINE = 3 };
    const KernelTrace *trace = matcher->trace;
    const GArray *yields = matcher->yields->pdata[index];
    const LineYield *all = (const LineYield *)yields->data;
    const TraceSegment *home = trace_segment(trace, block_at(matcher->map, index)->home);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(CopiesVote));
    g_autoptr(GArray) integer_votes = g_array_new(false, false, sizeof(CopiesVote));
    for (guint i = 0; i < yields->len; i++) {
        if (sass_is_tensor(&(Sass){.kind = all[i].kind})) return 1;
        bool is_alone = (i == 0 || all[i - 1].ptx_line != all[i].ptx_line) &&
                        (i + 1 == yields->len || all[i + 1].ptx_line != all[i].ptx_line);
        int32_t segment = segment_of(trace, all[i].ptx_line);
        if (!is_alone || segment == NO_INDEX || !home->visits) continue;
        // An inner loop that was unrolled in full gives as many again for each of its rounds.
        double rounds = (double)trace_segment(trace, segment)->visits / (double)home->visits;
        double copies = all[i].count / MAX(rounds, 1);
        if (all[i].kind == SASS_INTEGER && copies <= MOST_FROM_AN_INTEGER_LINE) copies = 1;
        bool is_integer = all[i].kind == SASS_INTEGER || all[i].kind == SASS_BRANCH;
        g_array_append_val(is_integer ? integer_votes : votes,
                           ((CopiesVote){copies, all[i].count}));
    }
    return median_vote(votes->len ? votes : integer_votes);
}

static void count_copies(const BlockMatcher *matcher, const BlockFamily *family) {
    const guint *versions = (const guint *)family->versions->data;
    guint least = versions[0];
    for (guint i = 1; i < family->versions->len; i++) {
        if (block_at(matcher->map, versions[i])->op_count < block_at(matcher->map, least)->op_count)
            least = versions[i];
    }
    double in_least = MAX(round(copies_by_itself(matcher, least)), 1);
    for (guint i = 0; i < family->versions->len; i++) {
        double copies = round(in_least * times_as_much(matcher, versions[i], least));
        if (copies < 1) copies = round(copies_by_itself(matcher, versions[i]));
        block_at(matcher->map, versions[i])->copies = (uint32_t)MAX(copies, 1);
    }
}

// ---- Families ----

static bool may_be_versions(const KernelTrace *trace, const BlockFamily *family,
                            const BasicBlock *block) {
    int32_t loop = trace_segment(trace, block->home)->loop;
    if (loop == NO_INDEX) return family->home == block->home;
    return trace_segment(trace, family->home)->loop == loop;
}

static void join_family(const BlockMatcher *matcher, guint index) {
    GArray *families = matcher->map->families;
    const BasicBlock *block = block_at(matcher->map, index);
    for (guint i = 0; i < families->len; i++) {
        BlockFamily *family = &g_array_index(families, BlockFamily, i);
        if (may_be_versions(matcher->trace, family, block) &&
            times_as_much(matcher, index, g_array_index(family->versions, guint, 0)) > 0) {
            g_array_append_val(family->versions, index);
            return;
        }
    }
    BlockFamily family = {block->home, block->flattened, g_array_new(false, false, sizeof(guint))};
    g_array_append_val(family.versions, index);
    g_array_append_val(families, family);
}

static int by_home(const void *first, const void *second) {
    const BlockFamily *a = first, *b = second;
    if (a->home != b->home) return a->home - b->home;
    return (int)g_array_index(a->versions, guint, 0) - (int)g_array_index(b->versions, guint, 0);
}

// The blocks in loops come first, so that a remainder joins the loop that it finishes.
static void make_families(const BlockMatcher *matcher) {
    BlockMap *map = matcher->map;
    for (int flattened = 0; flattened < 2; flattened++) {
        for (guint i = 0; i < map->blocks->len; i++) {
            const BasicBlock *block = block_at(map, i);
            if (block->home != NO_INDEX && (block->flattened != NO_INDEX) == flattened)
                join_family(matcher, i);
        }
    }
    g_array_sort(map->families, by_home);
    guint segments = matcher->trace->segments->len;
    map->first_family = g_new0(guint, segments + 1);
    for (guint i = 0; i < map->families->len; i++) {
        const BlockFamily *family = &g_array_index(map->families, BlockFamily, i);
        map->first_family[family->home + 1]++;
        bool loops = trace_segment(matcher->trace, family->home)->loop != NO_INDEX;
        if (loops && family->flattened == NO_INDEX) count_copies(matcher, family);
    }
    for (guint i = 0; i < segments; i++) map->first_family[i + 1] += map->first_family[i];
}

BlockMap *block_map_new(const KernelTrace *trace) {
    BlockMap *map = g_new(BlockMap, 1);
    *map = (BlockMap){flow_basic_blocks(trace), g_array_new(false, false, sizeof(BlockFamily))};
    g_autoptr(GArray) loops = g_array_new(false, false, sizeof(MachineLoop));
    g_autoptr(GPtrArray) yields = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    BlockMatcher matcher = {trace, map, loops, yields};
    for (guint i = 0; i < map->blocks->len; i++) {
        block_at(map, i)->home = find_home(trace, block_at(map, i));
        g_ptr_array_add(yields, count_yields(block_at(map, i)));
    }
    find_machine_loops(&matcher);
    for (guint i = 0; i < map->blocks->len; i++) {
        BasicBlock *block = block_at(map, i);
        block->flattened = block->home == NO_INDEX ? NO_INDEX : find_flattened(&matcher, block);
    }
    make_families(&matcher);
    return map;
}

void block_map_free(BlockMap *map) {
    if (!map) return;
    for (guint i = 0; i < map->blocks->len; i++) g_free(block_at(map, i)->ops);
    for (guint i = 0; i < map->families->len; i++)
        g_array_unref(g_array_index(map->families, BlockFamily, i).versions);
    g_array_unref(map->blocks);
    g_array_unref(map->families);
    g_free(map->first_family);
    g_free(map);
}
