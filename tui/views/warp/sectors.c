// A global access: each sector that it fetches, with the words that the lanes use lit.
#include "explain/lanes/shapes.h"
#include "screen/glyphs.h"
#include "views/warp/pictures.h"

#include <string.h>

enum { BAND_ROWS = 3, NUMBERED_COLUMNS = 3, MOST_NAME_COLUMNS = 12 };

typedef struct {
    const InspectedArray *array;
    int left;         // Where the sectors start.
    int word_columns; // From NUMBERED_COLUMNS up, a word has its lane's number on it.
    int pitch;        // From one sector to the next.
} SectorLayout;

static void draw_word(Pane pane, SectorLayout layout, const Sector *sector, int word, int x) {
    int owner = sector->owner[word], bytes = shapes_word_bytes(sector, word);
    bool outside = shapes_is_outside(layout.array, shapes_byte_offset(sector, word * BANK_BYTES));
    bool starts = word == 0 || sector->owner[word - 1] != owner;
    bool ends = word + 1 == SECTOR_WORDS || sector->owner[word + 1] != owner;
    Style ink = outside ? INK_BAD : INK_KERNEL;
    Pane cell = pane_part(pane, x, 0, layout.word_columns, 1);
    if (!bytes) {
        pane_put(cell, (cell.width - 1) / 2, 0, INK_DIM, U'·');
    } else if (outside || bytes < BANK_BYTES) {
        pane_fill(cell, ink, outside ? U'✗' : U'▒');
    } else {
        pane_fill(cell, ink, U'█');
        // A sliver of gap shows where one lane's share ends.
        if (ends) pane_put(cell, cell.width - 1, 0, ink, cell.width > 1 ? U'▌' : U'▉');
        if (starts && cell.width >= NUMBERED_COLUMNS)
            pane_print(cell, 0, 0, ink | STYLE_REVERSE, "%2d", owner);
    }
}

// A dashed edge stands where memory between two sectors is left out.
static void draw_sector(Pane row, SectorLayout layout, const Sector *sector, int x, bool adjoins) {
    pane_put(row, x - 1, 0, INK_DIM, adjoins ? U'│' : U'┆');
    pane_put(row, x + layout.pitch - 1, 0, INK_DIM, U'│');
    for (int word = 0; word < SECTOR_WORDS; word++)
        draw_word(row, layout, sector, word, x + word * layout.word_columns);
}

// They are those of the first word in use, and stand at it where there is room.
static void draw_labels(Pane band, SectorLayout layout, const Sector *sector, int x) {
    int first_byte = __builtin_ctz(sector->used), room = layout.pitch - 1;
    int shift = first_byte / BANK_BYTES * layout.word_columns;
    Figure lanes = shapes_lanes(sector->lanes, room);
    Figure index = shapes_index(layout.array, shapes_byte_offset(sector, first_byte));
    pane_text(band, x + MIN(shift, room - (int)strlen(lanes.text)), 0, INK_ACCENT, lanes.text);
    if ((int)strlen(index.text) <= room)
        pane_text(band, x + MIN(shift, room - (int)strlen(index.text)), 2, INK_DIM, index.text);
}

static void draw_titles(Pane band, SectorLayout layout) {
    const char *name = layout.array->name;
    pane_text(band, 0, 0, INK_DIM, "lane");
    pane_text(band, 0, 1, STYLE_BOLD, glyphs_width(name) <= MOST_NAME_COLUMNS ? name : "");
    pane_text(band, 0, 2, INK_DIM, "index");
}

// The sectors fill rows from the left. Every row has its labels if all can, and otherwise only the
// first, since the extent of the waste says more than its addresses.
int picture_sectors(const Focus *focus, Pane pane) {
    g_autoptr(GArray) sectors = shapes_sectors(focus->access, focus->step);
    int count = (int)sectors->len, name_columns = glyphs_width(focus->access->array.name);
    SectorLayout layout = {&focus->access->array,
                           CLAMP(name_columns + 1, 5, MOST_NAME_COLUMNS + 1) + 1};
    int room = pane.width - layout.left;
    layout.word_columns = CLAMP((room / MAX(count, 1) - 1) / SECTOR_WORDS, 1, NUMBERED_COLUMNS);
    layout.pitch = layout.word_columns * SECTOR_WORDS + 1;
    int across = MAX(room / layout.pitch, 2), wanted = (count + across - 1) / across;
    int labelled = wanted * BAND_ROWS <= pane.height ? wanted : 1;
    int bare = CLAMP(pane.height - labelled * BAND_ROWS, 0, wanted - labelled);
    // Where they do not all fit, the last slot has the last sector and the one before it says how
    // many are left out.
    int slots = MIN(count, (labelled + bare) * across), skipped = count - slots;
    for (int slot = 0; slot < slots; slot++) {
        int line = slot / across, x = layout.left + slot % across * layout.pitch;
        Pane band =
            pane_part(pane, 0, line * BAND_ROWS, pane.width, line < labelled ? BAND_ROWS : 0);
        int y = line < labelled ? line * BAND_ROWS + 1 : line + BAND_ROWS - 1;
        Pane row = pane_part(pane, 0, y, pane.width, 1);
        if (slot % across == 0) draw_titles(band, layout);
        if (skipped && slot == slots - 2) {
            pane_print(row, x, 0, INK_WARN, "%d more", skipped + 1);
            continue;
        }
        const Sector *sector = &g_array_index(sectors, Sector, slot + 1 < slots ? slot : count - 1);
        draw_sector(row, layout, sector, x,
                    slot == 0 || sector[-1].offset + SECTOR_BYTES == sector->offset);
        draw_labels(band, layout, sector, x);
    }
    return labelled * BAND_ROWS + bare;
}
