#include "output/web/lanes.h"

#include "explain/lanes/caption.h"
#include "explain/lanes/shapes.h"
#include "explain/lanes/table.h"
#include "output/web/markup.h"

static void add_cell(GString *page, const char *classes, int lane) {
    markup_append(page, "<i class=\"%s\">%s</i>", classes,
                  lane == NO_LANE ? "" : units_count(lane).text);
}

static const char *word_classes(const InspectedArray *array, const Sector *sector, int word) {
    int bytes = shapes_word_bytes(sector, word);
    if (!bytes) return "idle";
    if (shapes_is_outside(array, shapes_byte_offset(sector, word * BANK_BYTES))) return "wasted";
    return bytes == BANK_BYTES ? "used" : "used partly";
}

static void add_sectors(GString *page, const Focus *focus) {
    const InspectedArray *array = &focus->access->array;
    g_autoptr(GArray) sectors = shapes_sectors(focus->access, focus->step);
    g_string_append(page, "<div class=\"sectors\">\n");
    for (guint i = 0; i < sectors->len; i++) {
        const Sector *sector = &g_array_index(sectors, Sector, i);
        g_string_append(page, "<div class=\"sector\">");
        for (int word = 0; word < SECTOR_WORDS; word++)
            add_cell(page, word_classes(array, sector, word), sector->owner[word]);
        markup_append(page, "\n<small>%s[%s]</small></div>\n", array->name,
                      shapes_index(array, shapes_byte_offset(sector, 0)).text);
    }
    g_string_append(page, "</div>\n");
    markup_element(
        page, "p", "quiet",
        "A box is 4 bytes, with the lane that uses it. Grey ones are fetched for nothing.");
}

static void add_towers(GString *page, const Focus *focus) {
    g_autoptr(GArray) towers = shapes_towers(focus->access, focus->step);
    const char *ground = shapes_queues(focus->access) ? "element" : "bank";
    int fair = shapes_fair_height(focus->access, focus->step);
    markup_append(page, "<div class=\"towers %s\">\n", ground);
    for (guint i = 0; i < towers->len; i++) {
        const Tower *tower = &g_array_index(towers, Tower, i);
        markup_append(page, "<div class=\"tower\"><small>%s</small>",
                      units_count(tower->label).text);
        if (!tower->height) add_cell(page, "idle", NO_LANE);
        for (int floor = 0; floor < tower->height; floor++)
            add_cell(page, floor < fair ? "used" : "wasted", tower->lanes[floor]);
        g_string_append(page, "</div>\n");
    }
    markup_append(page,
                  "</div><p class=\"quiet\">Each lane stands over its %s. The lanes of one tower "
                  "are served in turn.</p>\n",
                  ground);
}

static void add_path(GString *page, const char *title, guint32 lanes) {
    enum { MOST_CHARACTERS = 36 };
    markup_append(page, "<small>%s: %s</small>\n<div class=\"path\">", title,
                  shapes_lanes(lanes, MOST_CHARACTERS).text);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        bool lit = shapes_has_lane(lanes, lane);
        add_cell(page, lit ? "used" : "idle", lit ? lane : NO_LANE);
    }
    g_string_append(page, "</div>\n");
}

static void add_paths(GString *page, const Focus *focus) {
    const WarpStep *step = focus->step;
    if (!step->path_count) add_path(page, "at work", step->lanes);
    for (int i = 0; i < step->path_count; i++) {
        g_autofree char *title = caption_of_path(focus, i);
        add_path(page, title, step->paths[i].lanes);
    }
}

static void add_actor(GString *page, const Actor *actor) {
    markup_append(page, "<p class=\"actor\"><b>%s</b> %s", actor->who, actor->verb);
    if (actor->line) markup_append(page, " on line %d: ", actor->line);
    markup_element(page, "code", "", actor->text ? actor->text : "");
    g_string_append(page, "</p>\n");
}

static void add_hazard(GString *page, const Focus *focus) {
    g_auto(Story) story = story_of(focus);
    if (story.actor_count > 0) add_actor(page, &story.actors[0]);
    g_string_append(page, "<p class=\"target bad\">");
    if (story.target && *story.target) markup_append(page, "%s: ", story.target);
    markup_append(page, "%s</p>\n", story.remark);
    if (story.actor_count > 1) add_actor(page, &story.actors[1]);
}

// The caption says what the boxes show, so a screen reader is spared them.
static void add_boxes(GString *page, const Focus *focus) {
    g_string_append(page, "<div class=\"lanes\" role=\"img\" aria-label=\"The warp's lanes\">\n");
    if (!focus->access) {
        add_paths(page, focus);
    } else if (shapes_are_towers(focus->access)) {
        add_towers(page, focus);
    } else {
        add_sectors(page, focus);
    }
    g_string_append(page, "</div>\n");
}

void web_lanes(GString *page, const Focus *focus) {
    g_autofree char *caption = caption_of(focus);
    markup_append(page, "<figure><figcaption aria-live=\"polite\">Line %d.\n",
                  focus->line->place.line);
    markup_plain(page, caption);
    g_string_append(page, "</figcaption>\n");
    if (focus->hazard) {
        add_hazard(page, focus);
    } else if (focus->step) {
        add_boxes(page, focus);
    }
    g_string_append(page, "</figure>\n");
}

static const char *element_classes(const Table *table, TableRow row, int lane) {
    if (row != TABLE_ELEMENT) return "";
    if (shapes_has_lane(table->outside, lane)) return "wasted";
    return shapes_has_lane(table->active, lane) ? "used" : "";
}

static void add_element_row(GString *page, const Table *table, TableRow row, guint32 shown) {
    markup_append(page, "<tr><th scope=\"row\">%s</th>", table->titles[row].text);
    for (int lane = 0; lane < table->columns; lane++) {
        if (!shapes_has_lane(shown, lane)) continue;
        if (lane && !shapes_has_lane(shown, lane - 1)) g_string_append(page, "<td>⋯</td>");
        markup_append(page, "<td class=\"%s\">%s</td>", element_classes(table, row, lane),
                      table->cells[row][lane].text);
    }
    g_string_append(page, "</tr>\n");
}

void web_elements(GString *page, const Focus *focus, int warp, int most_columns) {
    g_autofree Table *table = g_new(Table, 1);
    g_autofree char *caption = caption_of_elements(focus);
    table_fill(table, focus, warp);
    g_string_append(page, "<figure>\n");
    markup_element(page, "figcaption", "", caption);
    g_string_append(page, "<div class=\"wide\" tabindex=\"0\" role=\"group\" "
                          "aria-label=\"Threads and elements\"><table class=\"elements\">\n");
    guint32 shown = table_choose(table, most_columns);
    for (TableRow row = 0; row < TABLE_ROWS; row++) {
        if (*table->titles[row].text) add_element_row(page, table, row, shown);
    }
    g_string_append(page, "</table></div></figure>\n");
}
