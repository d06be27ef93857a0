#include "output/site/kernels.h"

#include "explain/lanes/caption.h"
#include "explain/lanes/cost.h"
#include "explain/lanes/shapes.h"
#include "explain/lanes/table.h"

#include <math.h>

enum { MOST_ROUNDS = 4 }; // Of a loop. More would only make the page larger.

// A sector is [its first element, [a lane or -1 for each word], the words used in part, the words
// outside the array]. The last two are masks.
static json_t *sectors_json(const Focus *focus) {
    g_autoptr(GArray) sectors = shapes_sectors(focus->access, focus->step);
    const Array *array = &focus->access->array;
    json_t *list = json_array();
    for (guint i = 0; i < sectors->len; i++) {
        const Sector *sector = &g_array_index(sectors, Sector, i);
        json_t *owners = json_array();
        int partial = 0, outside = 0;
        for (int word = 0; word < SECTOR_WORDS; word++) {
            json_array_append_new(owners, json_integer(sector->owner[word]));
            partial |= (shapes_word_bytes(sector, word) % BANK_BYTES != 0) << word;
            outside |= shapes_is_outside(array, shapes_byte_offset(sector, word * BANK_BYTES))
                       << word;
        }
        json_array_append_new(
            list, json_pack("[soii]", shapes_index(array, shapes_byte_offset(sector, 0)).text,
                            owners, partial, outside));
    }
    return json_pack("{s:o, s:o}", "sectors", list, "array", pool_text(array->name));
}

// A tower is its label, then the lane on each floor.
static json_t *towers_json(const Focus *focus) {
    g_autoptr(GArray) towers = shapes_towers(focus->access, focus->step);
    json_t *list = json_array();
    for (guint i = 0; i < towers->len; i++) {
        const Tower *tower = &g_array_index(towers, Tower, i);
        json_t *floors = json_pack("[I]", (json_int_t)tower->label);
        for (int floor = 0; floor < tower->height; floor++)
            json_array_append_new(floors, json_integer(tower->lanes[floor]));
        json_array_append_new(list, floors);
    }
    return json_pack("{s:o, s:i, s:s}", "towers", list, "fair",
                     shapes_fair_height(focus->access, focus->step), "ground",
                     shapes_queues(focus->access) ? "element" : "bank");
}

static json_t *path_json(const char *title, guint32 lanes) {
    return json_pack("[sIs]", title, (json_int_t)lanes, shapes_lanes(lanes, 36).text);
}

static json_t *paths_json(const Focus *focus) {
    const WarpStep *step = focus->step;
    json_t *list = json_array();
    if (!step->path_count) json_array_append_new(list, path_json("at work", step->lanes));
    for (int i = 0; i < step->path_count; i++) {
        g_autofree char *title = caption_of_path(focus, i);
        json_array_append_new(list, path_json(title, step->paths[i].lanes));
    }
    return json_pack("{s:o}", "paths", list);
}

static json_t *hazard_json(const Focus *focus) {
    g_auto(Story) story = story_of(focus);
    json_t *actors = json_array();
    for (int i = 0; i < story.actor_count; i++) {
        const Actor *actor = &story.actors[i];
        json_array_append_new(actors, json_pack("[ssio]", actor->who, actor->verb, actor->line,
                                                pool_text(actor->text)));
    }
    return json_pack("{s:o, s:o, s:s}", "actors", actors, "target", pool_text(story.target),
                     "remark", story.remark);
}

static json_t *shape_json(const Focus *focus) {
    if (focus->hazard) return hazard_json(focus);
    if (!focus->step) return json_object();
    if (!focus->access) return paths_json(focus);
    return shapes_are_towers(focus->access) ? towers_json(focus) : sectors_json(focus);
}

// The shape is pooled apart from its caption, since warps often share one.
static json_t *picture_json(Pool *pool, const Focus *focus) {
    return json_pack("[oo]", pool_add(pool, pool_taken_text(caption_of(focus))),
                     pool_add(pool, shape_json(focus)));
}

static json_t *subject_title(const Focus *focus) {
    static const char *const verbs[] = {
        [ACCESS_LOAD] = "load", [ACCESS_STORE] = "store", [ACCESS_ATOMIC] = "update"};
    if (focus->hazard) return json_string(hazard_id(focus->hazard->kind));
    if (!focus->access) return json_string("paths");
    return pool_taken_text(
        g_strdup_printf("%s %s", verbs[focus->access->kind], focus->access->array.name));
}

static json_t *subject_json(Pool *pool, const Inspection *inspection, Aim aim) {
    Focus subject = focus_of(inspection, aim, (Cue){0});
    json_t *warps = json_array();
    for (int warp = 1; warp <= MAX(subject.count[AXIS_WARP], 1); warp++) {
        json_t *rounds = json_array();
        aim.along[AXIS_WARP] = warp;
        for (int round = 1, count = 1; round <= MIN(count, MOST_ROUNDS); round++) {
            aim.along[AXIS_ROUND] = round;
            Focus focus = focus_of(inspection, aim, (Cue){0});
            count = focus.count[AXIS_ROUND];
            json_t *picture = picture_json(pool, &focus);
            json_array_append_new(picture, json_integer(focus.step ? focus.step->round + 1 : 1));
            json_array_append_new(rounds, picture);
        }
        json_array_append_new(warps, rounds);
    }
    return json_pack("{s:o, s:o}", "title", subject_title(&subject), "warps", warps);
}

static json_t *position_json(const Focus *focus) {
    const int *at = focus->at;
    return json_pack("[iiiii]", at[AXIS_KERNEL], at[AXIS_LINE], at[AXIS_SUBJECT], at[AXIS_WARP],
                     MIN(at[AXIS_ROUND], MOST_ROUNDS - 1));
}

static const char *mark_of(const Focus *focus, Cost cost) {
    if (focus_hazard_at(focus, focus->line)) return "hazard";
    return cost_is_wasteful(cost) ? "waste" : "";
}

static json_t *line_json(Pool *pool, const Inspection *inspection, Aim aim) {
    Focus focus = focus_of(inspection, aim, (Cue){0});
    const KernelLine *line = focus.line;
    Cost cost = cost_of(focus.kernel, line);
    double lanes = counts_active_lanes(&line->counts);
    json_t *subjects = json_array();
    for (int subject = 1; subject <= MAX(focus.count[AXIS_SUBJECT], 1); subject++) {
        aim.along[AXIS_SUBJECT] = subject;
        json_array_append_new(subjects, subject_json(pool, inspection, aim));
    }
    return json_pack("{s:i, s:o, s:s, s:s, s:s, s:s, s:b, s:o, s:o}", "number", line->place.line,
                     "text", pool_text(line->text), "cost", cost_text(cost).text, "least",
                     cost.unit ? cost_number(cost.least).text : "", "lanes",
                     isnan(lanes) ? "" : cost_number(lanes).text, "mark", mark_of(&focus, cost),
                     "indexes", focus_is_on_index(&focus), "opening", position_json(&focus),
                     "subjects", pool_add(pool, subjects));
}

// Each row is its title, then a cell for each lane.
static json_t *elements_json(const Focus *focus, int warp) {
    g_autofree Table *table = g_new(Table, 1);
    table_fill(table, focus, warp);
    json_t *rows = json_array();
    for (TableRow row = 0; row < TABLE_ROWS; row++) {
        if (!*table->titles[row].text) continue;
        json_t *cells = json_pack("[o]", pool_text(table->titles[row].text));
        for (int lane = 0; lane < table->columns; lane++)
            json_array_append_new(cells, json_string(table->cells[row][lane].text));
        json_array_append_new(rows, cells);
    }
    return json_pack("{s:o, s:o, s:I, s:I}", "caption", pool_taken_text(caption_of_elements(focus)),
                     "rows", rows, "active", (json_int_t)table->active, "outside",
                     (json_int_t)table->outside);
}

static json_t *kernel_json(Pool *pool, const Inspection *inspection, int index) {
    const InspectedKernel *kernel = &inspection->kernels[index];
    Aim aim = {.along[AXIS_KERNEL] = index + 1, .kernel = g_quark_from_string(kernel->name)};
    Focus whole = focus_of(inspection, aim, (Cue){0});
    json_t *opening = position_json(&whole), *lines = json_array(), *warps = json_array();
    for (int line = 1; line <= kernel->line_count; line++) {
        aim.along[AXIS_LINE] = line;
        json_array_append_new(lines, pool_add(pool, line_json(pool, inspection, aim)));
    }
    whole.access = NULL;
    Focus elements = focus_on_elements(&whole);
    for (int warp = 0; whole.line && warp < kernel->warp_count; warp++) {
        json_array_append_new(warps,
                              json_pack("[oo]", pool_taken_text(caption_of_warp(kernel, warp)),
                                        pool_add(pool, elements_json(&elements, warp))));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", pool_text(kernel->name), "provenance",
                     pool_taken_text(caption_provenance(kernel)), "opening", opening, "lines",
                     lines, "warps", warps);
}

json_t *kernels_json(Pool *pool, const Inspection *inspection) {
    json_t *kernels = json_array();
    for (int i = 0; i < inspection->kernel_count; i++)
        json_array_append_new(kernels, kernel_json(pool, inspection, i));
    return kernels;
}

json_t *kernels_opening(const Inspection *inspection, Cue cue) {
    Focus focus = focus_of(inspection, (Aim){0}, cue);
    return position_json(&focus);
}
