// Which thread gets which element: the chosen warp, and as many of the other traced ones as fit.
#include "explain/lanes/shapes.h"
#include "explain/lanes/table.h"
#include "screen/glyphs.h"
#include "views/warp/pictures.h"

enum { GAP_COLUMNS = 2 }; // For the dots that stand where lanes are left out.

static Style style_of(const Table *table, TableRow row, int lane) {
    if (row == TABLE_BLOCK) return INK_HOST;
    if (row == TABLE_THREAD) return INK_ACCENT;
    if (row == TABLE_IN_GRID) return INK_PLAIN;
    if (shapes_has_lane(table->outside, lane)) return INK_BAD | STYLE_BOLD | STYLE_REVERSE;
    return shapes_has_lane(table->active, lane) ? INK_KERNEL | STYLE_REVERSE : INK_DIM;
}

static int column_width(const Table *table, int lane) {
    int width = 2;
    for (TableRow row = 0; row < TABLE_ROWS; row++) {
        if (*table->titles[row].text)
            width = MAX(width, glyphs_width(table->cells[row][lane].text));
    }
    return width + 1;
}

static bool follows_gap(guint32 shown, int lane) {
    return lane > 0 && !shapes_has_lane(shown, lane - 1);
}

static guint32 lanes_that_fit(const Table *table, int room) {
    for (int count = table->columns; count > 1; count--) {
        guint32 shown = table_choose(table, count);
        int width = 0;
        for (int lane = 0; lane < table->columns; lane++) {
            if (shapes_has_lane(shown, lane))
                width += column_width(table, lane) + GAP_COLUMNS * follows_gap(shown, lane);
        }
        if (width <= room) return shown;
    }
    return 1;
}

static int draw_table(const Table *table, Pane pane) {
    int left = 0, y = 0;
    for (TableRow row = 0; row < TABLE_ROWS; row++)
        left = MAX(left, glyphs_width(table->titles[row].text) + 1);
    guint32 shown = lanes_that_fit(table, pane.width - left);
    for (TableRow row = 0; row < TABLE_ROWS; row++) {
        if (!*table->titles[row].text) continue;
        pane_text(pane, 0, y, row == TABLE_ELEMENT ? STYLE_BOLD : INK_DIM, table->titles[row].text);
        for (int lane = 0, x = left; lane < table->columns; lane++) {
            if (!shapes_has_lane(shown, lane)) continue;
            if (follows_gap(shown, lane)) pane_put(pane, x + 1, y, INK_DIM, U'⋯');
            x += GAP_COLUMNS * follows_gap(shown, lane);
            x = pane_print(pane, x + 1, y, style_of(table, row, lane), "%*s",
                           column_width(table, lane) - 1, table->cells[row][lane].text);
        }
        y++;
    }
    return y;
}

static bool in_same_block(const InspectedKernel *kernel, int a, int b) {
    return index3_rank(kernel->warps[a].block, kernel->grid) ==
           index3_rank(kernel->warps[b].block, kernel->grid);
}

int picture_elements(const Focus *focus, Pane pane) {
    g_autofree Table *table = g_new(Table, 1);
    const InspectedKernel *kernel = focus->kernel;
    int used = 0, chosen = focus->at[AXIS_WARP];
    // Short of room for all, another block says more than the next warp of the same one.
    bool roomy = (kernel->warp_count - chosen) * (TABLE_ROWS + 1) - 1 <= pane.height;
    bool one_block = in_same_block(kernel, chosen, kernel->warp_count - 1);
    for (int warp = chosen; warp < kernel->warp_count; warp++) {
        int top = used ? used + 1 : 0;
        if (used && top + TABLE_ROWS > pane.height) break;
        if (used && !roomy && !one_block && in_same_block(kernel, chosen, warp)) continue;
        table_fill(table, focus, warp);
        if (pane.height < TABLE_ROWS) table->titles[TABLE_IN_GRID] = units_word("");
        used = top + draw_table(table, pane_part(pane, 0, top, pane.width, pane.height));
    }
    return used;
}
