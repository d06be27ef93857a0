#include "output/svg_lanes.h"

#include "explain/lanes/caption.h"
#include "explain/lanes/shapes.h"
#include "output/markup.h"

// A lane or a word is a box of this size, with its gap.
enum { LEFT = 76, CELL = 20, FLOOR = 13, LABEL = 16 };

static void add_cell(GString *page, int x, int y, int height, const char *classes, int lane) {
    markup_append(page, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" class=\"%s\"/>\n", x, y,
                  CELL - 2, height - 1, classes);
    if (lane == NO_LANE) return;
    markup_text(page, x + CELL / 2.0 - 1, y + height / 2.0 + 3, "lane", units_count(lane).text);
}

static void add_sector(GString *page, const Array *array, const Sector *sector, int x, int y) {
    for (int word = 0; word < SECTOR_WORDS; word++) {
        bool outside = shapes_is_outside(array, shapes_byte_offset(sector, word * BANK_BYTES));
        int bytes = shapes_word_bytes(sector, word);
        const char *classes = bytes == BANK_BYTES ? "used" : "used partly";
        if (outside) classes = "wasted";
        add_cell(page, x + word * CELL, y, CELL, bytes ? classes : "idle", sector->owner[word]);
    }
    g_autofree char *label = g_strdup_printf(
        "%s[%s]", array->name, shapes_index(array, shapes_byte_offset(sector, 0)).text);
    markup_text(page, x, y + CELL + 11, "small", label);
}

static void add_sectors(GString *page, const Focus *focus, const char *label) {
    enum { ACROSS = 4, PITCH = SECTOR_WORDS * CELL + 12, BAND = CELL + LABEL + 2 };
    g_autoptr(GArray) sectors = shapes_sectors(focus->access, focus->step);
    int count = (int)sectors->len, height = (count + ACROSS - 1) / ACROSS * BAND;
    markup_open_svg(page, height + LABEL, label);
    markup_text(page, 0, 14, "quiet", "sectors");
    for (int i = 0; i < count; i++) {
        add_sector(page, &focus->access->array, &g_array_index(sectors, Sector, i),
                   LEFT + i % ACROSS * PITCH, i / ACROSS * BAND);
    }
    markup_text(page, LEFT, height + 11, "quiet",
                "A box is 4 bytes, with the lane that uses it. Grey ones are fetched for nothing.");
}

static void add_towers(GString *page, const Focus *focus, const char *label) {
    g_autoptr(GArray) towers = shapes_towers(focus->access, focus->step);
    bool banks = !shapes_queues(focus->access);
    int tallest = shapes_tallest(towers), fair = shapes_fair_height(focus->access, focus->step);
    int ground = tallest * FLOOR + 2;
    int pitch = MIN(BANK_COUNT * CELL / (int)MAX(towers->len, 1), 4 * CELL);
    markup_open_svg(page, ground + LABEL, label);
    markup_text(page, 0, ground - 3, "quiet", "lanes");
    markup_text(page, 0, ground + 12, "quiet", banks ? "bank" : "element");
    for (int i = 0; i < (int)towers->len; i++) {
        const Tower *tower = &g_array_index(towers, Tower, i);
        int x = LEFT + i * pitch;
        if (!tower->height) add_cell(page, x, ground - FLOOR, FLOOR, "idle", NO_LANE);
        for (int floor = 0; floor < tower->height; floor++) {
            add_cell(page, x, ground - (floor + 1) * FLOOR, FLOOR, floor < fair ? "used" : "wasted",
                     tower->lanes[floor]);
        }
        markup_text(page, x + CELL / 2.0 - 1, ground + 12, "small middle",
                    units_count(tower->label).text);
    }
}

static void add_paths(GString *page, const Focus *focus, const char *label) {
    const WarpStep *step = focus->step;
    int rows = MAX(step->path_count, 1);
    markup_open_svg(page, rows * (CELL + 2), label);
    for (int row = 0; row < rows; row++) {
        const Path *path = &step->paths[row];
        guint32 lanes = step->path_count ? path->lanes : step->lanes;
        int y = row * (CELL + 2);
        g_autofree char *title =
            step->path_count ? caption_of_path(focus, row) : g_strdup("at work");
        markup_text(page, 0, y + 14, "quiet", title);
        for (int lane = 0; lane < WARP_LANES; lane++) {
            bool lit = shapes_has_lane(lanes, lane);
            add_cell(page, LEFT + lane * CELL, y, CELL, lit ? "used" : "idle",
                     lit ? lane : NO_LANE);
        }
    }
}

void svg_lanes(GString *page, const Focus *focus) {
    if (!focus->step) return;
    g_autofree char *label = caption_of(focus);
    if (!focus->access) {
        add_paths(page, focus, label);
    } else if (shapes_are_towers(focus->access)) {
        add_towers(page, focus, label);
    } else {
        add_sectors(page, focus, label);
    }
    g_string_append(page, "</svg>\n");
}

void svg_hazard(GString *page, const Focus *focus) {
    enum { ROW = 34, ARROW = 250, JOINT = 300 };
    g_auto(Story) story = story_of(focus);
    g_autofree char *label = caption_of(focus);
    markup_open_svg(page, (1 + story.actor_count) * ROW, label);
    for (int i = 0; i < story.actor_count; i++) {
        const Actor *actor = &story.actors[i];
        int y = ROW / 2 + 2 * ROW * i;
        g_autofree char *who = g_strdup_printf("%s %s", actor->who, actor->verb);
        g_autofree char *line = g_strdup_printf("line %d: %s", actor->line, actor->text);
        markup_text(page, ARROW - 8, y + 4, "end", who);
        markup_append(page, "<polyline class=\"thread\" points=\"%d,%d %d,%d %d,%d\"/>\n", ARROW, y,
                      JOINT, y, JOINT, ROW / 2 + ROW);
        if (actor->line) markup_text(page, JOINT + 16, y + 4, "code", line);
    }
    markup_append(page, "<circle cx=\"%d\" cy=\"%d\" r=\"8\" class=\"wasted\"/>\n", JOINT,
                  ROW / 2 + ROW);
    markup_text(page, JOINT - 16, 1.5 * ROW + 4, "bad end", story.target);
    markup_text(page, JOINT + 16, 1.5 * ROW + 4, "bad", story.remark);
    g_string_append(page, "</svg>\n");
}
