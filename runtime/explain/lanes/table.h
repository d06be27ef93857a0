// Which thread gets which element: one warp's threads as the columns of a table.
#pragma once

#include "base/units.h"
#include "explain/lanes/focus.h"

typedef enum { TABLE_BLOCK, TABLE_THREAD, TABLE_IN_GRID, TABLE_ELEMENT, TABLE_ROWS } TableRow;

typedef struct {
    Figure titles[TABLE_ROWS]; // Empty for a row that this table lacks.
    Figure cells[TABLE_ROWS][WARP_LANES];
    int columns;     // Fewer than 32 in the last warp of a block that is no multiple of it.
    guint32 active;  // The lanes that touch an element,
    guint32 outside; // and those of them whose element lies outside the array.
} Table;

// `focus` is from focus_on_elements, and `warp` is one of its kernel's traced warps.
void table_fill(Table *table, const Focus *focus, int warp);
// The lanes to show if there is room for only `count`: the first, the last, and those where the
// idle ones begin.
guint32 table_choose(const Table *table, int count);
