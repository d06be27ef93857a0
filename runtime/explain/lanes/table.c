#include "explain/lanes/table.h"

#include "explain/lanes/shapes.h"

static bool is_flat(Index3 extents) {
    return extents.y == 1 && extents.z == 1;
}

static void fill_titles(Table *table, const Focus *focus) {
    const InspectedKernel *kernel = focus->kernel;
    table->titles[TABLE_BLOCK] = units_word(is_flat(kernel->grid) ? "blockIdx.x" : "blockIdx");
    table->titles[TABLE_THREAD] = units_word(is_flat(kernel->block) ? "threadIdx.x" : "threadIdx");
    if (is_flat(kernel->grid) && is_flat(kernel->block))
        table->titles[TABLE_IN_GRID] = units_word("in the grid");
    if (!focus->access) return;
    const char *name = focus->access->array.name;
    g_autofree char *title = g_strdup_printf("%s[ ]", name);
    bool suits = *name && g_utf8_strlen(name, -1) <= 14;
    table->titles[TABLE_ELEMENT] = units_word(suits ? title : "element");
}

void table_fill(Table *table, const Focus *focus, int warp) {
    const InspectedKernel *kernel = focus->kernel;
    const TracedWarp *traced = &kernel->warps[warp];
    const WarpStep *step = focus->access ? focus_step_of(focus, warp) : NULL;
    gint64 threads = (gint64)kernel->block.x * kernel->block.y * kernel->block.z;
    gint64 first = (gint64)WARP_LANES * traced->warp;
    *table = (Table){.columns = (int)CLAMP(threads - first, 0, WARP_LANES)};
    table->active = step ? step->lanes : 0;
    fill_titles(table, focus);
    for (int lane = 0; lane < table->columns; lane++) {
        Index3 thread = index3_of(first + lane, kernel->block);
        table->cells[TABLE_BLOCK][lane] = shapes_coordinates(traced->block, kernel->grid);
        table->cells[TABLE_THREAD][lane] = shapes_coordinates(thread, kernel->block);
        Figure *in_grid = &table->cells[TABLE_IN_GRID][lane];
        g_snprintf(in_grid->text, sizeof in_grid->text, "%" G_GINT64_FORMAT,
                   traced->block.x * threads + first + lane);
        table->cells[TABLE_ELEMENT][lane] = units_word("idle");
        if (!step || !shapes_has_lane(step->lanes, lane)) continue;
        const InspectedArray *array = &focus->access->array;
        table->cells[TABLE_ELEMENT][lane] = shapes_index(array, step->offsets[lane]);
        if (shapes_is_outside(array, step->offsets[lane])) table->outside |= 1U << lane;
    }
}

// The first lane that differs from lane 0 in having an element to work on, or in being on another
// row of the block; 0 if none does.
static int turning_lane(const Table *table) {
    guint32 sound = table->active & ~table->outside;
    for (int lane = 1; lane < table->columns; lane++) {
        bool new_row = g_str_has_prefix(table->cells[TABLE_THREAD][lane].text, "0,");
        if (new_row || shapes_has_lane(sound, lane) != shapes_has_lane(sound, 0)) return lane;
    }
    return 0;
}

guint32 table_choose(const Table *table, int count) {
    int turn = turning_lane(table);
    const int wanted[] = {0, table->columns - 1, turn, turn - 1};
    guint32 lanes = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted) && __builtin_popcount(lanes) < count; i++) {
        if (wanted[i] >= 0 && wanted[i] < table->columns) lanes |= 1U << wanted[i];
    }
    for (int lane = 0; lane < table->columns && __builtin_popcount(lanes) < count; lane++)
        lanes |= 1U << lane;
    return lanes;
}
