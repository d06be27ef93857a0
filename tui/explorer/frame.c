#include "explorer/frame.h"

#include "explorer/footer.h"
#include "explorer/heading.h"
#include "explorer/layout.h"
#include "explorer/overlays.h"
#include "explorer/prose.h"
#include "views/excerpt.h"
#include "views/versions.h"

enum {
    LEAST_COLUMNS = 50,
    LEAST_ROWS = 16,
    SCROLLING_ROWS = 6,   // The least for a view that scrolls.
    ROOMY_WARP_ROWS = 16, // For the source, a picture and a finding.
};

static char *advice_for(const State *state, const GError *error) {
    if (measuring_is_lost(&state->measuring) && dispatcher_is_cut_off(state->measuring.dispatcher))
        return g_strdup("Press g to carry on from the recording, or m to try again.");
    if (measuring_is_lost(&state->measuring))
        return g_strdup("The GPU is out of reach. Press g to carry on from the recording.");
    if (error->code == ERROR_INPUT || state->tour.trouble)
        return g_strdup("Press e to edit. A save reloads it.");
    if (error->code != ERROR_UNRECORDED)
        return g_strdup("Press g for another source, or m to try again.");
    g_autoptr(Settings) nearest = state_nearest_recorded(state);
    if (!nearest) return g_strdup("Press g to run it on the CPU.");
    g_autofree char *changes = settings_describe(nearest, state->tour.settings);
    return g_strdup_printf("Press n for the nearest that is: %s. Press g to run on the CPU.",
                           changes);
}

static bool is_covered(const Scene *scene, ViewId view) {
    return scene->hushed && views[view].shows_figures;
}

static int least_rows(const State *state, const Scene *scene, int width) {
    ViewId view = state->display.view;
    if (is_covered(scene, view)) return overlay_cover_rows(state, width);
    return views[view].least_rows ? views[view].least_rows(scene) : SCROLLING_ROWS;
}

// The bars and the kernel keep each other company. A class gets the kernel only when the step
// speaks of it, since the bars are then half as wide.
static ViewId companion_of(const State *state, const Scene *scene) {
    ViewId view = state->display.view;
    if (view == VIEW_WARP) return VIEW_BARS;
    bool has_kernel =
        scene->inspection ? scene->inspection->kernel_count > 0 : scene->run && !scene->run->done;
    bool wanted = view != VIEW_ASSEMBLY && (!scene->large || cue_is_set(scene->cue));
    return wanted && has_kernel ? VIEW_WARP : view;
}

// Bars beside the kernel seldom fill their column, and the timeline takes the foot of it.
static void draw_timeline_under(const Scene *scene, Pane *pane) {
    enum { BARS_NOTE_ROWS = 8, TIMELINE_SPARE_ROWS = 4 };
    if (scene->large || !run_has_data(scene->run) || !scene->run->times.trace.calls) return;
    // It would show the bars that the step holds back.
    if (scene->hide && (int)g_strv_length(scene->hide) > scene_hides(scene, "findings")) return;
    int rows = view_timeline_rows(scene) + TIMELINE_SPARE_ROWS;
    if (pane->height < view_bars_rows(scene) + BARS_NOTE_ROWS + rows) return;
    Scene own = *scene;
    own.zoom = 0;
    view_timeline(&own, pane_take_foot(pane, rows));
    pane_fill(pane_take_foot(pane, 1), INK_DIM, U'─');
}

// The question stands in the place of the figures, and the kernel's bare source may stay beside it.
static void draw_view(State *state, Scene *scene, ViewId view, Pane pane) {
    bool keeps_source = view == VIEW_WARP && scene->paired;
    if (is_covered(scene, view) && !keeps_source) {
        overlay_cover(state, pane);
        return;
    }
    Scene own = *scene;
    own.aside = view != state->display.view;
    if (own.aside) own.zoom = 0;
    if (view == VIEW_BARS && scene->paired) draw_timeline_under(scene, &pane);
    views[view].draw(&own, pane);
    if (!own.aside) state->display.scroll = own.scroll;
}

// One who has asked for the Warp view on a small screen gets the text's rows for it.
static bool text_gives_way(const State *state, const Scene *scene, Pane pane) {
    bool asked = state->display.view == VIEW_WARP && !scene->hushed &&
                 view_named(tour_step(&state->tour)->view) != VIEW_WARP;
    return asked && pane.height - prose_rows(state, pane.width) < ROOMY_WARP_ROWS;
}

// What the last save did stands under every view but History, which says it for itself.
static void draw_news(const State *state, const Scene *scene, Pane *pane) {
    if (!saves_have_news(&state->saves, &state->measuring) || state->display.view == VIEW_HISTORY)
        return;
    if (scene->hushed || scene_hides(scene, "comparison") || scene_hides(scene, "result")) return;
    g_auto(Sheet) sheet = sheet_new(pane->width);
    versions_say(&sheet, scene->versions, versions_count(scene->versions) - 1);
    sheet_draw(&sheet, pane_take_foot(pane, sheet_height(&sheet)));
}

static void draw_lesson(State *state, Pane pane) {
    Scene scene = state_scene(state);
    draw_news(state, &scene, &pane);
    scene.columns = pane.width;
    ViewId view = state->display.view, companion = companion_of(state, &scene);
    Pane below = pane_part(pane, 0, prose_rows(state, pane.width) + 1, pane.width, pane.height);
    scene.paired = companion != view && layout_split(below, true).aside.width > 0;
    // Where the source is not on the screen, the step's own lines of it stand under its text.
    bool has_source = scene.paired || view == VIEW_CODE || (view == VIEW_WARP && !scene.hushed);
    int view_rows = least_rows(state, &scene, pane.width);
    int cued_rows = has_source ? 0 : excerpt_rows(scene.run, scene.cue, pane.width);
    state->display.pages = 1;
    if (!text_gives_way(state, &scene, pane)) prose_draw(state, &pane, view_rows + cued_rows);
    if (cued_rows) {
        int spare = pane.height - view_rows - cued_rows;
        // Spare rows are shared with the view. Where rows are short, a long excerpt gives some up.
        int rows = spare >= 0 ? cued_rows + spare / 2 : MAX(cued_rows + spare, MIN(cued_rows, 2));
        Pane room = pane_part(pane, 0, 0, pane.width, rows);
        pane_take_top(&pane, excerpt_draw(scene.run, scene.cue, room));
    }
    Layout layout = scene.paired ? layout_split(pane, view != VIEW_WARP) : (Layout){pane};
    scene.paired = layout.aside.width > 0;
    state->display.page_rows = MAX(layout.main.height - 4, 1);
    state->display.shows_warp = view == VIEW_WARP || (scene.paired && companion == VIEW_WARP);
    draw_view(state, &scene, view, layout.main);
    if (scene.paired) draw_view(state, &scene, companion, layout.aside);
    pane_fill(layout.divider, INK_DIM, layout.divider.width == 1 ? U'│' : U'─');
}

bool frame_has_room(Pane pane) {
    if (pane.width >= LEAST_COLUMNS && pane.height >= LEAST_ROWS) return true;
    g_auto(Sheet) sheet = sheet_new(pane.width);
    sheet_say(&sheet, INK_PLAIN,
              "This window is too small: %d×%d. warpwatch needs %d×%d, and likes 80×24. Enlarge "
              "it, or press q.",
              pane.width, pane.height, LEAST_COLUMNS, LEAST_ROWS);
    sheet_draw(&sheet, pane);
    return false;
}

void frame_draw(State *state, Pane pane) {
    if (!frame_has_room(pane)) return;
    footer_draw(state, &pane);
    heading_draw(state, &pane);
    pane = pane_part(pane, 1, 0, pane.width - 2, pane.height);
    if (state->display.overlay) {
        state->display.page_rows = MAX(pane.height - 2, 1);
        overlay_draw(state, pane);
        return;
    }
    if (state->tour.experiment) draw_lesson(state, pane);
    const GError *error = state_error(state);
    g_autofree char *advice = error ? advice_for(state, error) : NULL;
    if (error) overlay_error(error, advice, pane);
}
