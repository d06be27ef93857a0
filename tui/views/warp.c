// The Warp view: a kernel's source with its costs in the margin, and for the chosen line a picture
// of one warp's lanes.
#include "explain/estimates.h"
#include "explain/lanes/caption.h"
#include "explain/lanes/shapes.h"
#include "screen/glyphs.h"
#include "views/notes.h"
#include "views/view.h"
#include "views/warp/margin.h"
#include "views/warp/pictures.h"

enum { LEAST_SOURCE_ROWS = 2, LEAST_ROWS = 10, FULL_PICTURE_ROWS = 24 };

int view_warp_rows(G_GNUC_UNUSED const Scene *scene) {
    return LEAST_ROWS;
}

static bool is_hushed(const Scene *scene) {
    return scene->hushed || scene_hides(scene, "counts");
}

// A line that works out an index opens on the table, and z swaps the two.
static bool shows_table(const Scene *scene, const Focus *focus) {
    bool swapped = scene->zoom % 2 == 1 && !scene->aside;
    return focus->kernel->warp_count && focus_is_on_index(focus) != swapped;
}

// A click on it is its key. One that does not fit is left to the help.
static int draw_switch(Pane rule, int x, int key, const char *text) {
    if (x + glyphs_width(text) + 4 > rule.width) return x;
    int end = pane_print(rule, x, 0, INK_ACCENT | STYLE_BOLD, " %c", key);
    end = pane_print(rule, end, 0, INK_DIM, " %s ", text);
    pane_button(rule, x, end, 0, key);
    return end + 1;
}

static void draw_switches(const Scene *scene, const Focus *focus, Pane rule) {
    static const struct {
        Axis axis;
        char key;
        const char *name;
    } switches[] = {{AXIS_SUBJECT, 'a', "access"},
                    {AXIS_WARP, 'W', "warp"},
                    {AXIS_ROUND, 'L', "loop"},
                    {AXIS_KERNEL, 'v', "kernel"}};
    pane_fill(rule, INK_DIM, U'─');
    if (scene->large) return;
    int x = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        Axis axis = switches[i].axis;
        if (focus->count[axis] < 2) continue;
        g_autofree char *text =
            g_strdup_printf("%s %d/%d", switches[i].name, focus->at[axis] + 1, focus->count[axis]);
        x = draw_switch(rule, x, switches[i].key, text);
    }
    const char *other = shows_table(scene, focus) ? "lanes" : "elements";
    if (!scene->aside && focus->kernel->warp_count)
        draw_switch(rule, MAX(x, rule.width - glyphs_width(other) - 5), 'z', other);
}

static int draw_picture(const Focus *focus, bool table, Pane pane) {
    if (table) return picture_elements(focus, pane);
    if (focus->hazard) return picture_hazard(focus, pane);
    if (!focus->step) return 0;
    if (!focus->access) return picture_paths(focus, pane);
    return shapes_are_towers(focus->access) ? picture_towers(focus, pane)
                                            : picture_sectors(focus, pane);
}

// The words get their rows first, and the picture grows into whatever they leave.
static void draw_line(const Scene *scene, const Focus *chosen, Pane pane) {
    bool table = shows_table(scene, chosen);
    Focus focus = table ? focus_on_elements(chosen) : *chosen;
    draw_switches(scene, chosen, pane_take_top(&pane, 1));
    g_autofree char *caption = table ? caption_of_elements(&focus) : caption_of(&focus);
    g_auto(Sheet) sheet = sheet_new(pane.width);
    sheet_fit(&sheet, pane.height - PICTURE_LEAST_ROWS, 0, "", STYLE_BOLD, caption);
    sheet_draw(&sheet, pane_take_top(&pane, sheet_height(&sheet)));
    Pane spare = pane_part(pane, 0, PICTURE_LEAST_ROWS + table, pane.width, pane.height);
    int note_rows = notes_rows_at(scene, chosen->line->place, spare);
    int gap = spare.height - note_rows >= 8;
    pane_take_top(&pane, gap);
    Pane room = pane_part(pane, 0, 0, pane.width, pane.height - note_rows - gap);
    pane_take_top(&pane, draw_picture(&focus, table, room));
    if (pane.height > note_rows) pane_take_top(&pane, 1);
    notes_draw_at(scene, chosen->line->place, pane);
}

static char *provenance_of(const Scene *scene, const Focus *focus) {
    return is_hushed(scene) ? g_strdup("") : caption_provenance(focus->kernel);
}

// The source keeps its height from line to line, so that the eye can stay on it.
static void draw_source(const Scene *scene, const Focus *focus, bool stale, Pane *pane) {
    Sourced sourced = {focus, scene->inspection_before, is_hushed(scene) || stale, scene->cue,
                       !stale && estimates_explain(scene->run, focus->kernel)};
    g_autofree char *provenance = stale ? g_strdup("counting…") : provenance_of(scene, focus);
    int name_end = glyphs_width(focus->kernel->name) + 2, width = glyphs_width(provenance);
    bool shares = name_end + width < pane->width - margin_titles_width(sourced, pane->width);
    Pane top = pane_take_top(pane, 1), titles = shares ? top : pane_take_top(pane, 1);
    int room = pane->height;
    if (!is_hushed(scene)) room = MAX(room * 2 / 5, room - FULL_PICTURE_ROWS);
    int rows = MIN(margin_rows(sourced, pane->width), MAX(room, LEAST_SOURCE_ROWS));
    int titles_start = margin_draw(sourced, titles, pane_take_top(pane, rows));
    // With a row each, the name goes beside the titles if the first row cannot hold it.
    bool name_on_top = shares || name_end + width <= top.width;
    Pane name = name_on_top ? top : pane_part(titles, 0, 0, titles_start - 1, 1);
    pane_text(name, 0, 0, INK_KERNEL | STYLE_BOLD, focus->kernel->name);
    pane_text(top, name_on_top ? name_end : 0, 0, INK_DIM, provenance);
}

static void explain_absence(const Scene *scene, Pane pane) {
    const Run *run = scene->run;
    const GError *problem = run ? run->problems[PRODUCT_INSPECTION] : NULL;
    const Inspection *inspection = scene->inspection;
    g_autofree char *text = NULL;
    if (problem) {
        text = g_strdup_printf("There are no counts for this run: %s.", problem->message);
    } else if (inspection && inspection->trouble.kind != TROUBLE_NONE) {
        text = g_strdup_printf("There are no counts: %s.", inspection->trouble.text);
    } else if (inspection) {
        text = g_strdup("This run launches no kernel.");
    } else if (run && !run->done) {
        text = g_strdup("Counting…");
    }
    if (text) view_say(pane, text);
}

void view_warp(Scene *scene, Pane pane) {
    // Until the new counts come, the last source stays up without its costs, so that nothing
    // blinks.
    bool stale = !scene->inspection && scene->run && !scene->run->done;
    Focus focus =
        focus_of(stale ? scene->inspection_before : scene->inspection, scene->aim, scene->cue);
    if (!focus.line) {
        explain_absence(scene, pane);
        return;
    }
    draw_source(scene, &focus, stale, &pane);
    if (!stale && !is_hushed(scene)) draw_line(scene, &focus, pane);
}
