#include "views/view.h"

#include "explain/roofline.h"

// clang-format off
const View views[VIEW_COUNT] = {
    [VIEW_BARS] = {"bars", "Bars", "↑↓ choose  +- change  z zoom",
                   true, VERTICAL_KNOB, view_bars, view_bars_rows},
    [VIEW_TIMELINE] = {"timeline", "Timeline", "↑↓ choose  +- change  z zoom",
                       true, VERTICAL_KNOB, view_timeline, view_timeline_rows},
    [VIEW_SWEEP] = {"sweep", "Sweep", "↑↓ knob  +- change  b baseline",
                    true, VERTICAL_KNOB, view_sweep, view_sweep_rows},
    [VIEW_CODE] = {"code", "Code", "↑↓ scroll  +- change  z jump",
                   false, VERTICAL_SCROLL, view_code},
    [VIEW_ASSEMBLY] = {"assembly", "Assembly", "↑↓ scroll  v others  z PTX",
                       false, VERTICAL_SCROLL, view_assembly},
    [VIEW_WARP] = {"warp", "Warp", "↑↓ line  +- change",
                   true, VERTICAL_LINE, view_warp, view_warp_rows},
    [VIEW_ROOFLINE] = {"roofline", "Roofline", "↑↓ choose  +- change",
                       true, VERTICAL_KNOB, view_roofline, view_roofline_rows, roofline_is_planned},
    [VIEW_HISTORY] = {"history", "History", "↑↓ version  z whole  S write",
                      true, VERTICAL_VERSION, view_history, view_history_rows},
};
// clang-format on

bool view_applies(ViewId view, const Run *run) {
    return !views[view].applies || (run && views[view].applies(run));
}

ViewId view_named(const char *name) {
    ViewId view = VIEW_COUNT - 1;
    while (view > VIEW_BARS && !g_str_equal(views[view].name, name)) view--;
    return view;
}

static bool holds(GStrv list, const char *name) {
    return list && g_strv_contains((const char *const *)list, name);
}

bool scene_hides(const Scene *scene, const char *part) {
    return !scene->changed && holds(scene->hide, part);
}

bool scene_lists(GStrv list, const Run *run, int watch) {
    if (!watch_is_label(watch)) return holds(list, watch_key(watch));
    return holds(list, plan_watch_title(run->plan, watch)) || holds(list, watch_key(WATCH_KERNEL));
}

const Run *scene_timed(const Scene *scene) {
    return scene->latest ? scene->latest : scene->run;
}

Style view_ink(int watch) {
    switch (watch) {
    case WATCH_ALLOCATION:
    case WATCH_OTHER_CALLS:
    case WATCH_HOST: return INK_HOST;
    case WATCH_COPY_IN: return INK_COPY_IN;
    case WATCH_COPY_OUT: return INK_COPY_OUT;
    case WATCH_TOTAL: return INK_PLAIN;
    case WATCH_STARTUP:
    case WATCH_NONE: return INK_DIM;
    default: return INK_KERNEL;
    }
}

void view_say(Pane pane, const char *text) {
    g_auto(Sheet) sheet = sheet_new(pane.width);
    sheet_say(&sheet, INK_DIM, "%s", text);
    sheet_draw(&sheet, pane_part(pane, 0, 2, pane.width, pane.height));
}
