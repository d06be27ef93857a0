#include "output/site/kernels.h"

#include "explain/lanes/caption.h"
#include "output/web/lanes.h"
#include "output/web/listing.h"

enum { MOST_ROUNDS = 4 }; // Of a loop. More would only make the page larger.

// The picture, and the number of its round.
static json_t *round_json(Pool *pool, const Focus *focus) {
    g_autoptr(GString) markup = g_string_new(NULL);
    web_lanes(markup, focus);
    return json_pack("[oi]", pool_markup(pool, markup), focus->step ? focus->step->round + 1 : 1);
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
            json_array_append_new(rounds, round_json(pool, &focus));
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

static json_t *line_json(Pool *pool, const Inspection *inspection, Aim aim) {
    Focus focus = focus_of(inspection, aim, (Cue){0});
    json_t *subjects = json_array();
    for (int subject = 1; subject <= MAX(focus.count[AXIS_SUBJECT], 1); subject++) {
        aim.along[AXIS_SUBJECT] = subject;
        json_array_append_new(subjects, subject_json(pool, inspection, aim));
    }
    return json_pack("{s:i, s:b, s:o, s:o}", "number", focus.line->place.line, "indexes",
                     focus_is_on_index(&focus), "opening", position_json(&focus), "subjects",
                     pool_add(pool, subjects));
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
    g_autoptr(GString) markup = g_string_new(NULL);
    web_kernel_source(markup, &whole, false);
    json_t *source = pool_markup(pool, markup);
    whole.access = NULL;
    Focus elements = focus_on_elements(&whole);
    for (int warp = 0; whole.line && warp < kernel->warp_count; warp++) {
        web_elements(markup, &elements, warp, WARP_LANES);
        json_t *title = pool_taken_text(caption_of_warp(kernel, warp));
        json_array_append_new(warps, json_pack("[oo]", title, pool_markup(pool, markup)));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", pool_text(kernel->name), "source", source,
                     "opening", opening, "lines", lines, "warps", warps);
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
