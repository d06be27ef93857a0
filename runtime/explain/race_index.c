#include "explain/race_index.h"

#include "base/units.h"

#include <string.h>

enum { MOST_CHANNELS = 4, AXIS_COUNT = 6 };

static const char *const axis_names[AXIS_COUNT] = {"blockIdx.x",  "blockIdx.y",  "blockIdx.z",
                                                   "threadIdx.x", "threadIdx.y", "threadIdx.z"};

static int coordinate(const Party *party, int axis) {
    const int all[AXIS_COUNT] = {party->block.x,  party->block.y,  party->block.z,
                                 party->thread.x, party->thread.y, party->thread.z};
    return all[axis];
}

// A bit for each axis in which the two threads differ, and for each that some code names.
static unsigned axes_apart(const Hazard *hazard) {
    unsigned axes = 0;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (coordinate(&hazard->first, axis) != coordinate(&hazard->second, axis))
            axes |= 1u << axis;
    return axes;
}

static unsigned axes_named(const char *code) {
    unsigned axes = 0;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (strstr(code, axis_names[axis])) axes |= 1u << axis;
    return axes;
}

// A quotient, a remainder or a value from memory is how a program means threads to share.
static bool is_many_to_one(const char *inputs) {
    return code_matches(inputs, "[/%&?]|>>|\\w\\[|\\b(min|max)\\(");
}

bool index_is_meant_as_own(const RaceSite *site, const char *subscript) {
    g_autofree char *inputs = statements_expand(site->statements, subscript);
    return !is_many_to_one(inputs) && !(axes_apart(site->hazard) & ~axes_named(inputs));
}

static char *cure_unread_axis(const RaceSite *site) {
    unsigned named = 0, apart = axes_apart(site->hazard);
    for (int i = 0; i < site->kernel->line_count; i++)
        named |= axes_named(site->kernel->lines[i].text);
    // A kernel that names no axis at all may get its place from a macro or a library.
    if (!named || !apart || apart & named) return NULL;
    const char *axis = axis_names[g_bit_nth_lsf(apart, -1)];
    return g_strdup_printf("The kernel never reads %s, so these two do the same work. Put it in "
                           "the index.",
                           axis);
}

typedef struct {
    gint64 outer, inner;
} IndexPair;

// The stride s for which outer * s + inner is the element for both threads, or 0 if there is none.
static gint64 find_stride(const Hazard *hazard, IndexPair one, IndexPair other) {
    if (one.outer == other.outer) return 0;
    gint64 stride = (one.inner - other.inner) / (other.outer - one.outer);
    gint64 index = one.outer * stride + one.inner;
    if (stride <= 0 || index != other.outer * stride + other.inner) return 0;
    for (gint64 channels = 1; channels <= MOST_CHANNELS; channels++)
        if (hazard->offset / hazard->array.element_bytes / channels == index) return stride;
    return 0;
}

// Its y and x in the grid, or for shared memory in the block.
static IndexPair row_and_column(const Hazard *hazard, const Party *party) {
    Index3 block = hazard->array.space == MEMORY_SHARED ? (Index3){0} : party->block;
    return (IndexPair){(gint64)block.y * hazard->extents.y + party->thread.y,
                       (gint64)block.x * hazard->extents.x + party->thread.x};
}

static char *cure_rows(const Hazard *hazard) {
    IndexPair one = row_and_column(hazard, &hazard->first);
    IndexPair other = row_and_column(hazard, &hazard->second);
    const char *axis = "x";
    gint64 length = find_stride(hazard, one, other);
    if (length < 2) {
        one = (IndexPair){one.inner, one.outer};
        other = (IndexPair){other.inner, other.outer};
        axis = "y";
        length = find_stride(hazard, one, other);
    }
    if (length < 2) return NULL;
    return g_strdup_printf("The index makes rows %s long, and one thread's %s is %s. Test each "
                           "axis against its own size, and multiply the row by a row's length.",
                           units_count(length).text, axis,
                           units_count(MAX(one.inner, other.inner)).text);
}

static char *cure_block_stride(const Hazard *hazard) {
    const Party *one = &hazard->first, *other = &hazard->second;
    gint64 stride = find_stride(hazard, (IndexPair){one->block.x, one->thread.x},
                                (IndexPair){other->block.x, other->thread.x});
    if (!stride) return NULL;
    return g_strdup_printf("Blocks of %s threads start only %s apart. Multiply blockIdx.x by "
                           "blockDim.x, or let no more than that many threads write.",
                           units_count(hazard->extents.x).text, units_count(stride).text);
}

// A loop that starts at the thread's place in the grid, and steps by only a block.
static char *cure_loop_stride(const RaceSite *site) {
    for (const Statement *loop = site->lower; loop; loop = loop->parent) {
        if (loop->kind != STATEMENT_LOOP) continue;
        g_autofree char *head = statement_head(site->statements, loop);
        g_autofree char *inputs = statements_expand(site->statements, head);
        g_autofree char *step = code_capture(head, ";.*;\\w+\\+=(.*)");
        if (!step || !strstr(inputs, "blockIdx") || strstr(inputs, "gridDim")) continue;
        g_autofree char *step_inputs = statements_expand(site->statements, step);
        g_autofree char *bound = code_capture(head, ";\\w+<(.*);");
        g_autofree char *bound_inputs = statements_expand(site->statements, bound ? bound : "");
        if (!strstr(step_inputs, "blockDim") || strstr(bound_inputs, "blockIdx")) continue;
        return g_strdup_printf("The loop on line %d steps by one block, into the next block's "
                               "work; step by gridDim.x * blockDim.x.",
                               loop->first_line);
    }
    return NULL;
}

char *cure_index(const RaceSite *site, const char *subscript) {
    const Hazard *hazard = site->hazard;
    g_autofree char *inputs = statements_expand(site->statements, subscript);
    if (!strstr(inputs, "threadIdx")) return NULL;
    bool by_block = strstr(inputs, "blockIdx") && race_is_across_blocks(hazard);
    char *cure = cure_unread_axis(site);
    if (!cure) cure = cure_rows(hazard);
    if (!cure && by_block && !is_many_to_one(inputs)) cure = cure_loop_stride(site);
    if (!cure && by_block) cure = cure_block_stride(hazard);
    return cure;
}
