#include "explorer/footer.h"

#include "explorer/status.h"
#include "screen/glyphs.h"
#include "screen/keys.h"

#include <string.h>

// A control, which flows into the next row when this one is full.
typedef struct {
    Pane pane;
    int x, y;
} FooterCursor;

static void flow_add(FooterCursor *flow, int key, const char *mark, const char *name, Style style,
                     const char *value) {
    int width = glyphs_width(mark) + glyphs_width(name) + 1 + glyphs_width(value);
    if (flow->x && flow->x + width > flow->pane.width)
        *flow = (FooterCursor){flow->pane, 0, flow->y + 1};
    int x = pane_text(flow->pane, flow->x, flow->y, INK_ACCENT | STYLE_BOLD, mark);
    x = pane_text(flow->pane, x, flow->y, INK_PLAIN, name);
    pane_button(flow->pane, flow->x, pane_text(flow->pane, x + 1, flow->y, style, value), flow->y,
                key);
    flow->x += width + (flow->pane.width < 70 ? 2 : 3);
}

static void add_toggles(FooterCursor *flow, const State *state) {
    for (ToggleId i = 0; i < TOGGLE_COUNT; i++) {
        const Toggle *toggle = &toggles[i];
        bool on = settings_on(state->tour.settings, i), usual = on == toggle->on_by_default;
        if (usual && !state->tour.experiment->shown[i]) continue;
        const char mark[] = {'[', toggle->key, ']', ' ', '\0'};
        const char *value = toggle->on ? (on ? toggle->on : toggle->off) : on ? "ON" : "OFF";
        flow_add(flow, toggle->key, mark, toggle->title,
                 usual ? INK_GOOD | STYLE_BOLD : INK_WARN | STYLE_BOLD | STYLE_REVERSE, value);
    }
}

static void add_knobs(FooterCursor *flow, const State *state, int *chosen_row) {
    for (int i = 0; i < state->tour.experiment->knob_count; i++) {
        const Knob *knob = &state->tour.experiment->knobs[i];
        bool chosen = i == state->display.knob;
        flow_add(flow, PRESS_KNOB + i, chosen ? "▸ " : "  ", knob->name,
                 chosen ? INK_ACCENT | STYLE_BOLD : STYLE_BOLD,
                 choice_show(settings_get(state->tour.settings, knob->name)).text);
        flow->x--;
        if (chosen) *chosen_row = flow->y;
    }
}

static void draw_controls(const State *state, Pane *pane) {
    // A first pass over no rows at all finds how many they need. Of many knobs, the chosen one's
    // row is shown.
    FooterCursor switches = {.pane = pane_part(*pane, 1, 0, pane->width - 2, 0)}, knobs = switches;
    int chosen_row = 0;
    add_toggles(&switches, state);
    add_knobs(&knobs, state, &chosen_row);
    Pane rows = pane_take_foot(pane, state->tour.experiment->knob_count ? MIN(knobs.y + 1, 2) : 0);
    add_knobs(&(FooterCursor){pane_part(rows, 1, 0, rows.width - 2, rows.height), 0,
                              -MAX(chosen_row - 1, 0)},
              state, &chosen_row);
    rows = pane_take_foot(pane, switches.y + 1);
    add_toggles(&(FooterCursor){.pane = pane_part(rows, 1, 0, rows.width - 2, rows.height)}, state);
}

// Hints are "key meaning", two spaces apart. Where they do not all fit, the one for help still
// does.
static void draw_keys(Pane pane, const char *hints) {
    static const char help[] = "? help";
    g_auto(GStrv) each = g_strsplit(hints, "  ", -1);
    int x = 1, kept = strstr(hints, help) ? (int)strlen(help) + 2 : 0;
    for (char **hint = each; *hint; hint++) {
        if (g_str_equal(*hint, help)) kept = 0;
        if (x + glyphs_width(*hint) + kept > pane.width) continue;
        char *meaning = strchr(*hint, ' ');
        *meaning++ = '\0';
        int end = pane_text(pane, x, 0, INK_ACCENT | STYLE_BOLD, *hint);
        end = pane_text(pane, end + 1, 0, INK_DIM, meaning);
        if (strlen(*hint) == 1) pane_button(pane, x, end, 0, **hint);
        x = end + 2;
    }
}

static char *hints_for(const State *state) {
    const Display *display = &state->display;
    if (display->overlay == OVERLAY_LESSONS) return g_strdup("↑↓ choose  Enter open  Esc back");
    if (display->overlay) return g_strdup("↑↓ scroll  Esc back");
    if (state_is_asking(state)) {
        return g_strdup_printf(
            "1-%u answer  Space skip  ←→ step  Tab view  l lessons  d terms  ? help  q quit",
            g_strv_length(tour_step(&state->tour)->choices));
    }
    bool is_live = state->measuring.source == SOURCE_GPU;
    return g_strdup_printf("←→ step  %s  Tab view  e edit  l lessons  d terms  %s? help  q quit",
                           views[display->view].keys, is_live ? "M keep measuring  " : "");
}

void footer_draw(const State *state, Pane *pane) {
    const Display *display = &state->display;
    g_autofree char *hints = hints_for(state);
    g_autofree char *spelt = display_spell(display, hints);
    if (!display->large || display->overlay) draw_keys(pane_take_foot(pane, 1), spelt);
    if (state->tour.experiment && !display->overlay) draw_controls(state, pane);
    status_draw(state, pane);
}
