// A shared access as lanes stacked over the banks, or an atomic as lanes stacked over addresses.
// What is stacked is served in turn, so a conflict is a tower.
#include "explain/lanes/shapes.h"
#include "screen/glyphs.h"
#include "views/warp/pictures.h"

#include <string.h>

enum { LEFT = 6, NUMBER_COLUMNS = 2, MOST_PITCH = 8 };

typedef struct {
    const Tower *towers;
    int count, pitch, rows;
    int tallest;
    int fair;      // The floors that even the best access would have.
    bool numbered; // Each floor has a row, and room for its lane's number.
} Skyline;

static Style ink_of(const Skyline *skyline, int floors) {
    return floors > skyline->fair ? INK_BAD : INK_KERNEL;
}

static void draw_tower(const Skyline *skyline, int index, Pane pane) {
    const Tower *tower = &skyline->towers[index];
    int x = LEFT + index * skyline->pitch, ground = skyline->rows - 1;
    int width = skyline->numbered ? NUMBER_COLUMNS : MAX(skyline->pitch - 1, 1);
    if (!tower->height) pane_put(pane, x, ground, INK_DIM, U'·');
    bool scaled = skyline->tallest > skyline->rows;
    int eighths = 8 * tower->height;
    if (scaled && eighths) eighths = MAX(eighths * skyline->rows / skyline->tallest, 1);
    for (int row = 0; 8 * row < eighths; row++) {
        Style ink = ink_of(skyline, scaled ? tower->height : row + 1);
        if (skyline->numbered) {
            pane_print(pane, x, ground - row, ink | STYLE_REVERSE, "%2d", tower->lanes[row]);
        } else {
            Pane floor = pane_part(pane, x, ground - row, MIN(width, 2), 1);
            pane_fill(floor, ink, glyphs_column(eighths - 8 * row));
        }
    }
}

static void draw_labels(const Skyline *skyline, Pane row, bool banks) {
    pane_text(row, 0, 0, INK_DIM, banks ? "bank" : "index");
    int every = !banks || skyline->pitch > 2 ? 1 : 8 / skyline->pitch;
    for (int i = 0, free_from = 0; i < skyline->count; i += every) {
        g_autofree char *label = g_strdup_printf("%" G_GINT64_FORMAT, skyline->towers[i].label);
        int x = LEFT + i * skyline->pitch;
        if (x < free_from || x + (int)strlen(label) > row.width) continue;
        free_from = pane_text(row, x, 0, INK_DIM, label) + 1;
    }
}

// Says what the tallest tower is, where the sky to its right is clear.
static void annotate(const Skyline *skyline, Pane pane, bool banks) {
    int last = 0;
    for (int i = 0; i < skyline->count; i++) {
        if (skyline->towers[i].height == skyline->tallest) last = i;
    }
    const Tower *tower = &skyline->towers[last];
    g_autofree char *text =
        g_strdup_printf("← %d %s, one at a time", tower->height, banks ? "words" : "updates");
    int x = LEFT + last * skyline->pitch + NUMBER_COLUMNS + 1;
    bool clear = x + glyphs_width(text) <= pane.width && skyline->rows > 1;
    for (int i = 0; clear && i < glyphs_width(text); i++) {
        const Cell *cell = pane_cell(pane, x + i, 0);
        clear = cell && cell->glyph == ' ';
    }
    if (clear && skyline->tallest > skyline->fair) pane_text(pane, x, 0, INK_BAD, text);
}

static bool has_neighbours(const Skyline *skyline) {
    for (int i = 1; i < skyline->count; i++) {
        if (skyline->towers[i - 1].height && skyline->towers[i].height) return true;
    }
    return false;
}

int picture_towers(const Focus *focus, Pane pane) {
    g_autoptr(GArray) towers = shapes_towers(focus->access, focus->step);
    bool banks = !shapes_queues(focus->access);
    Skyline skyline = {
        .towers = (const Tower *)(void *)towers->data,
        .count = (int)towers->len,
        .tallest = shapes_tallest(towers),
        .fair = shapes_fair_height(focus->access, focus->step),
    };
    skyline.pitch = CLAMP((pane.width - LEFT) / MAX(skyline.count, 1), 1, banks ? 3 : MOST_PITCH);
    skyline.rows = CLAMP(pane.height - 1, 1, skyline.tallest);
    bool apart = skyline.pitch > NUMBER_COLUMNS ||
                 (skyline.pitch == NUMBER_COLUMNS && !has_neighbours(&skyline));
    skyline.numbered = apart && skyline.rows == skyline.tallest;
    for (int i = 0; i < skyline.count; i++) draw_tower(&skyline, i, pane);
    if (skyline.rows > 1) pane_print(pane, 0, 0, INK_DIM, "%3d ┤", skyline.tallest);
    pane_text(pane, 0, skyline.rows - 1, INK_DIM, "lane");
    annotate(&skyline, pane, banks);
    draw_labels(&skyline, pane_part(pane, 0, skyline.rows, pane.width, 1), banks);
    return skyline.rows + 1;
}
