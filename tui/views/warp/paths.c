// A branch as rows of 32 lanes, lit or dark: one row for each path that the warp runs in turn.
#include "explain/lanes/caption.h"
#include "explain/lanes/shapes.h"
#include "views/warp/pictures.h"

enum { LEFT = 11, COUNT_COLUMNS = 3 };

static void draw_lanes(Pane row, int pitch, guint32 lanes, Style ink, const char *title) {
    pane_text(row, 0, 0, ink | STYLE_BOLD, title);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        Pane cell = pane_part(row, LEFT + lane * pitch, 0, MAX(pitch - 1, 1), 1);
        if (shapes_has_lane(lanes, lane)) {
            pane_fill(cell, ink, U'▇');
        } else {
            pane_put(cell, 0, 0, INK_DIM, U'·');
        }
    }
    pane_print(row, LEFT + WARP_LANES * pitch, 0, INK_DIM, "%*d", COUNT_COLUMNS,
               __builtin_popcount(lanes));
}

int picture_paths(const Focus *focus, Pane pane) {
    static const Style inks[] = {INK_KERNEL, INK_HOST, INK_COPY_IN, INK_COPY_OUT};
    const WarpStep *step = focus->step;
    int pitch = CLAMP((pane.width - LEFT - COUNT_COLUMNS) / WARP_LANES, 1, 3);
    Pane heading = pane_take_top(&pane, 1);
    pane_text(heading, 0, 0, INK_DIM, "lane");
    for (int lane = 0; lane<WARP_LANES; lane += pitch> 2 ? 1 : 8 / pitch)
        pane_print(heading, LEFT + lane * pitch, 0, INK_ACCENT, "%d", lane);
    if (!step->path_count) {
        draw_lanes(pane, pitch, step->lanes, INK_KERNEL, "at work");
        return 2;
    }
    int rows = MIN(step->path_count, pane.height);
    for (int y = 0; y < rows; y++) {
        const Path *path = &step->paths[y];
        guint32 lanes = path->lanes;
        // The last row takes every path that has none of its own.
        int joined = y + 1 == rows ? step->path_count - y : 1;
        for (int i = 1; i < joined; i++) lanes |= path[i].lanes;
        g_autofree char *title =
            joined > 1 ? g_strdup_printf("%d more", joined) : caption_of_path(focus, y);
        Style ink = joined > 1 ? INK_DIM : inks[(size_t)y % G_N_ELEMENTS(inks)];
        draw_lanes(pane_part(pane, 0, y, pane.width, 1), pitch, lanes, ink, title);
    }
    return 1 + rows;
}
