// A hazard as its threads, each with its line, joined at the one address:
//
//   thread 1 of block 0  writes ──▶┐  7 partial[t] = in[i];
//                       partial[1] █  nothing orders them
//   thread 0 of block 0   reads ◀──┘  9 sum += partial[t + 1];
#include "explain/lanes/caption.h"
#include "screen/glyphs.h"
#include "views/warp/pictures.h"

enum { VERB_COLUMNS = 8, ARROW_COLUMNS = 4 };

// `joint` is the column where the arrows meet.
static void draw_actor(const Actor *actor, Pane row, int joint, Style ink, gunichar corner) {
    pane_text(row, 0, 0, ink | STYLE_BOLD, actor->who);
    pane_right(row, joint - ARROW_COLUMNS, 0, INK_PLAIN, actor->verb);
    pane_text(row, joint - ARROW_COLUMNS + 1, 0, ink, actor->writes ? "──▶" : "◀──");
    pane_put(row, joint, 0, ink, corner);
    if (!actor->line) return;
    // The source stands above too, so a line that is too long here is only numbered.
    int x = pane_print(row, joint + 2, 0, INK_DIM, "line %d", actor->line) + 2;
    if (x + glyphs_width(actor->text) <= row.width) pane_text(row, x, 0, INK_PLAIN, actor->text);
}

int picture_hazard(const Focus *focus, Pane pane) {
    g_auto(Story) story = story_of(focus);
    int joint = glyphs_width(story.target) + 1;
    for (int i = 0; i < story.actor_count; i++)
        joint = MAX(joint, glyphs_width(story.actors[i].who) + VERB_COLUMNS + ARROW_COLUMNS);
    Style ink = (hazard_spoils(focus->hazard) ? INK_BAD : INK_WARN) | STYLE_BOLD;
    draw_actor(&story.actors[0], pane_take_top(&pane, 1), joint, INK_HOST, U'┐');
    Pane middle = pane_take_top(&pane, 1);
    pane_right(middle, joint - 1, 0, ink, story.target);
    pane_put(middle, joint, 0, ink, *story.target ? U'█' : U'✗');
    // On a narrow pane the remark goes before the target.
    bool fits = joint + 2 + glyphs_width(story.remark) <= middle.width;
    bool fits_before = glyphs_width(story.remark) + glyphs_width(story.target) + 3 <= joint;
    if (fits || fits_before) pane_text(middle, fits ? joint + 2 : 0, 0, ink, story.remark);
    if (story.actor_count > 1) draw_actor(&story.actors[1], pane, joint, INK_COPY_IN, U'┘');
    return 1 + story.actor_count;
}
