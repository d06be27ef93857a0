#include "explorer/actions.h"

#include "explorer/navigation.h"
#include "screen/keys.h"

enum { FAR = 1 << 20 }; // More rows than anything scrolls by.

static Vertical vertical_of(const State *state) {
    return views[state->display.view].vertical;
}

static Next next_source(State *state, G_GNUC_UNUSED int unused) {
    if (measuring_next_source(&state->measuring)) return NEXT_CONNECT;
    measuring_start(&state->measuring, &state->tour, true);
    return NEXT_DRAW;
}

// Does the first of what stands between the screen and the next step. Returns false if nothing
// does.
static bool unveil(State *state) {
    Display *display = &state->display;
    if (display->blank) {
        display->blank = false;
    } else if (display->page + 1 < display->pages) {
        display->page++;
    } else if (state_is_asking(state)) {
        navigate_answer(state, display->vote);
    } else {
        return false;
    }
    return true;
}

// On stage there may be only a clicker, so its two keys also do whatever else the moment needs.
static Next page(State *state, int direction) {
    bool lost = state->display.large && measuring_is_lost(&state->measuring);
    if (direction > 0 && lost) return next_source(state, 0);
    if (direction < 0 && state->display.page > 0) {
        state->display.page--;
    } else if (direction < 0 || !unveil(state)) {
        navigate_by(state, direction);
    }
    return NEXT_DRAW;
}

static Next step(State *state, int direction) {
    if (state->display.large) return page(state, direction);
    navigate_by(state, direction);
    return NEXT_DRAW;
}

static Next read_on(State *state, G_GNUC_UNUSED int unused) {
    Display *display = &state->display;
    if (state_is_asking(state) && display->vote) {
        navigate_answer(state, display->vote);
    } else if (display->pages > 1) {
        display->page = (display->page + 1) % display->pages;
    }
    return NEXT_DRAW;
}

// This is a clicker's third key. Under a question the figures are already hidden, so there it goes
// round the choices.
static Next blank(State *state, G_GNUC_UNUSED int unused) {
    Display *display = &state->display;
    if (state_is_asking(state)) {
        int choices = (int)g_strv_length(tour_step(&state->tour)->choices);
        display->vote = (display->vote + 1) % (choices + 1);
    } else {
        display->blank = !display->blank;
    }
    return NEXT_DRAW;
}

static void aim(State *state, Axis axis, int distance) {
    Scene scene = state_scene(state);
    Focus focus = focus_of(scene.inspection, scene.aim, scene.cue);
    state->display.aim = focus_move(&focus, scene.aim, axis, distance);
}

static Next aim_along(State *state, int axis) {
    bool shown = state->display.view == VIEW_WARP || state->display.shows_warp;
    if (shown) aim(state, (Axis)axis, 1);
    return NEXT_DRAW;
}

static Next scroll_by(State *state, int rows) {
    if (vertical_of(state) == VERTICAL_LINE) aim(state, AXIS_LINE, rows);
    state->display.scroll = CLAMP(MAX(state->display.scroll, 0) + rows, 0, FAR);
    return NEXT_DRAW;
}

static Next choose_knob(State *state, int direction) {
    int count = MAX(state->tour.experiment->knob_count, 1);
    state->display.knob = (state->display.knob + direction + count) % count;
    return NEXT_DRAW;
}

static Next choose_version(State *state, int direction) {
    const Versions *versions = state->saves.versions;
    int index = versions_index(versions, state->display.version) + direction;
    state->display.version =
        versions_at(versions, CLAMP(index, 0, versions_count(versions) - 1))->number;
    state->display.scroll = SCROLL_UNSET;
    return NEXT_DRAW;
}

static Next write_version(State *state, G_GNUC_UNUSED int unused) {
    if (state->display.view != VIEW_HISTORY) return NEXT_DRAW;
    const Versions *versions = state->saves.versions;
    const SavedVersion *version =
        versions_at(versions, versions_index(versions, state->display.version));
    g_autoptr(GError) error = NULL;
    g_autofree char *path = version_write(version, &error);
    if (path) {
        display_notify(&state->display, "Wrote version %d to %s", version->number, path);
    } else {
        display_notify(&state->display, "Version %d was not written: %s", version->number,
                       error->message);
    }
    return NEXT_DRAW;
}

static Next vertical(State *state, int direction) {
    bool lists_versions = vertical_of(state) == VERTICAL_VERSION && state->display.zoom % 2 == 0;
    if (lists_versions) return choose_version(state, direction);
    if (vertical_of(state) == VERTICAL_KNOB) return choose_knob(state, direction);
    return scroll_by(state, direction);
}

static Next change_knob(State *state, int direction) {
    const Tour *tour = &state->tour;
    if (!tour->experiment->knob_count) return NEXT_DRAW;
    const Knob *knob = &tour->experiment->knobs[state->display.knob];
    Choice value = knob_neighbour(knob, settings_get(tour->settings, knob->name), direction);
    if (value.kind != CHOICE_NONE) {
        navigate_to_settings(state, settings_with(tour->settings, knob->name, value));
    } else {
        display_notify(&state->display, "%s has no %s value.", knob->name,
                       direction > 0 ? "later" : "earlier");
    }
    return NEXT_DRAW;
}

static Next reset(State *state, G_GNUC_UNUSED int unused) {
    navigate_to_settings(state, settings_ref(tour_step(&state->tour)->settings));
    return NEXT_DRAW;
}

static void show_view(State *state, int view) {
    display_show(&state->display, (ViewId)view);
    measuring_resume(&state->measuring);
}

static Next next_view(State *state, int direction) {
    int view = (int)state->display.view;
    do view = (view + direction + VIEW_COUNT) % VIEW_COUNT;
    while (!state_offers(state, (ViewId)view, state->measuring.current));
    show_view(state, view);
    return NEXT_DRAW;
}

// The count wraps at a number that every view's count of states divides.
static Next zoom(State *state, G_GNUC_UNUSED int unused) {
    state->display.zoom = (state->display.zoom + 1) % 12;
    state->display.scroll = SCROLL_UNSET;
    return NEXT_DRAW;
}

static Next turn(State *state, G_GNUC_UNUSED int unused) {
    if (state->display.view != VIEW_ASSEMBLY) return aim_along(state, AXIS_KERNEL);
    state->display.turn = (state->display.turn + 1) % 720720;
    state->display.scroll = SCROLL_UNSET;
    return NEXT_DRAW;
}

static Next pin(State *state, G_GNUC_UNUSED int unused) {
    if (measuring_pin(&state->measuring)) {
        display_notify(&state->display, "This run is the baseline for what follows.");
    } else {
        display_notify(&state->display, "No baseline is pinned.");
    }
    return NEXT_DRAW;
}

static Next nearest(State *state, G_GNUC_UNUSED int unused) {
    Settings *settings = state_nearest_recorded(state);
    if (settings) navigate_to_settings(state, settings);
    return NEXT_DRAW;
}

static Next show_overlay(State *state, int overlay) {
    Display *display = &state->display;
    display->overlay = display->overlay == (Overlay)overlay ? OVERLAY_NONE : (Overlay)overlay;
    display->overlay_scroll = 0;
    display->listed = state->tour.lesson;
    return NEXT_DRAW;
}

static Next space(State *state, G_GNUC_UNUSED int unused) {
    if (state_is_asking(state)) {
        navigate_answer(state, PREDICTION_SKIPPED);
    } else if (vertical_of(state) != VERTICAL_KNOB) {
        scroll_by(state, state->display.page_rows);
    }
    return NEXT_DRAW;
}

static Next measure_again(State *state, G_GNUC_UNUSED int unused) {
    Measuring *measuring = &state->measuring;
    bool cut_off =
        measuring->source != SOURCE_RECORDING && dispatcher_is_cut_off(measuring->dispatcher);
    if (cut_off || measuring_is_lost(measuring)) return NEXT_CONNECT;
    measuring_repeat(measuring, &state->tour);
    return NEXT_DRAW;
}

static Next keep_measuring(State *state, G_GNUC_UNUSED int unused) {
    bool on = !state->live.on;
    if (on && state->measuring.current->source == SOURCE_RECORDING) {
        display_notify(&state->display, "A recording cannot move. Measuring needs a live GPU.");
        return NEXT_DRAW;
    }
    live_switch(&state->live, on);
    measuring_resume(&state->measuring);
    return NEXT_DRAW;
}

static Next cancel(State *state, G_GNUC_UNUSED int unused) {
    live_switch(&state->live, false);
    measuring_halt(&state->measuring);
    return NEXT_DRAW;
}

static Next swap_copy(State *state, G_GNUC_UNUSED int unused) {
    navigate_swap_copy(state);
    return NEXT_DRAW;
}

static Next reload(State *state, G_GNUC_UNUSED int unused) {
    navigate_reload(state);
    return NEXT_DRAW;
}

static Next present(State *state, G_GNUC_UNUSED int unused) {
    state->display.large = !state->display.large;
    return NEXT_DRAW;
}

static Next pass_on(G_GNUC_UNUSED State *state, int next) {
    return (Next)next;
}

typedef enum {
    IN_A_LESSON,
    ANYWHERE
} ActionScope; // ANYWHERE includes a script that does not open.

typedef struct {
    int keys[3];
    ActionScope reach;
    Next (*act)(State *state, int argument);
    int argument;
    const char *label, *help; // NULL where the row above speaks for both.
} Action;

// clang-format off
static const Action actions[] = {
    {{PRESS_RIGHT}, ANYWHERE, step, 1,
     "← →", "the step before or after, and on into the next lesson"},
    {{PRESS_LEFT}, ANYWHERE, step, -1},
    {{PRESS_PAGE_DOWN}, ANYWHERE, page, 1,
     "PgUp PgDn", "the same from a clicker; PgDn first reads on, and reveals what is held back"},
    {{PRESS_PAGE_UP}, ANYWHERE, page, -1},
    {{'.', 'B'}, IN_A_LESSON, blank, 0,
     ".", "hide the figures, or show them; under a question, mark the class's vote"},
    {{'\n', '\r'}, IN_A_LESSON, read_on, 0, "Enter", "the rest of a text that does not fit"},
    {{' '}, IN_A_LESSON, space, 0, "1-9 Space", "answer a prediction, or skip it"},
    {{PRESS_DOWN}, IN_A_LESSON, vertical, 1,
     "↑ ↓", "choose a knob, or in Warp a line; in Code and Assembly, scroll (also Home, End)"},
    {{PRESS_UP}, IN_A_LESSON, vertical, -1},
    {{PRESS_END}, IN_A_LESSON, scroll_by, FAR},
    {{PRESS_HOME}, IN_A_LESSON, scroll_by, -FAR},
    {{']'}, IN_A_LESSON, choose_knob, 1, "[ ]", "choose a knob in any view"},
    {{'['}, IN_A_LESSON, choose_knob, -1},
    {{'+', '='}, IN_A_LESSON, change_knob, 1, "+ -", "change the chosen knob"},
    {{'-', '_'}, IN_A_LESSON, change_knob, -1},
    {{'r'}, IN_A_LESSON, reset, 0, "r", "reset the step's settings"},
    {{'\t'}, ANYWHERE, next_view, 1, "Tab", "the next view; Shift-Tab the one before"},
    {{PRESS_BACK_TAB}, ANYWHERE, next_view, -1},
    {{'z'}, IN_A_LESSON, zoom, 0,
     "z", "zoom the bars; jump in Code; SASS or PTX; in Warp, which thread gets which element"},
    {{'v'}, IN_A_LESSON, turn, 0, "v", "other kernels, in Assembly and Warp"},
    {{'a'}, IN_A_LESSON, aim_along, AXIS_SUBJECT,
     "a", "in Warp, the line's next access, branch or hazard"},
    {{'W'}, IN_A_LESSON, aim_along, AXIS_WARP, "W", "in Warp, the next warp"},
    {{'L'}, IN_A_LESSON, aim_along, AXIS_ROUND, "L", "in Warp, the next round of a loop"},
    {{'S'}, IN_A_LESSON, write_version, 0,
     "S", "in History, write the chosen version to a new file; ↑ ↓ choose it, and z shows it"},
    {{'d'}, ANYWHERE, show_overlay, OVERLAY_GLOSSARY, "d", "definitions of the terms"},
    {{'i'}, IN_A_LESSON, show_overlay, OVERLAY_WHY,
     "i", "why: every finding, its background, and what the program printed"},
    {{'b'}, IN_A_LESSON, pin, 0, "b", "pin this run as the baseline, or unpin it"},
    {{'m'}, IN_A_LESSON, measure_again, 0, "m", "measure again"},
    {{'M'}, IN_A_LESSON, keep_measuring, 0, "M", "measure continuously, or stop"},
    {{'x', PRESS_ESCAPE}, ANYWHERE, cancel, 0, "x Esc", "cancel what is running"},
    {{'g'}, IN_A_LESSON, next_source, 0, "g", "the next source of times: recording, CPU, GPU"},
    {{'n'}, IN_A_LESSON, nearest, 0, "n", "go to the nearest recorded settings"},
    {{'e'}, ANYWHERE, pass_on, NEXT_EDIT,
     "e", "edit the kernel; a save from any editor reloads it"},
    {{'u'}, ANYWHERE, swap_copy, 0, "u", "switch between a shipped lesson and your copy"},
    {{'R', PRESS_CONTROL('R')}, ANYWHERE, reload, 0, "R", "reload the script"},
    {{'o'}, ANYWHERE, pass_on, NEXT_REPORT,
     "o", "write a lab report of the steps that you have visited"},
    {{'P'}, ANYWHERE, present, 0, "P", "the layout for a projector"},
    {{'l'}, ANYWHERE, show_overlay, OVERLAY_LESSONS, "l", "the list of lessons"},
    {{'?', 'h'}, ANYWHERE, show_overlay, OVERLAY_HELP, "?", "this help"},
    {{'q', PRESS_CONTROL('C'), PRESS_HANG_UP}, ANYWHERE, pass_on, NEXT_QUIT, "q", "quit"},
    {{PRESS_CONTROL('Z')}, ANYWHERE, pass_on, NEXT_SUSPEND},
    {{PRESS_CONTROL('L')}, ANYWHERE, pass_on, NEXT_REPAINT},
};
// clang-format on

static void describe(Sheet *sheet, const Display *display, const char *keys, const char *help) {
    enum { LABEL_COLUMNS = 11 };
    g_autofree char *label = display_spell(display, keys);
    int padding = LABEL_COLUMNS - (int)g_utf8_strlen(label, -1);
    g_autofree char *padded = g_strdup_printf("%s%*s", label, padding, "");
    sheet_add(sheet, INK_ACCENT | STYLE_BOLD, padded, INK_PLAIN, help);
}

void actions_describe(Sheet *sheet, const Display *display) {
    for (int i = 0; i < TOGGLE_COUNT; i++) {
        g_autofree char *help = g_strdup_printf("%s; %s", toggles[i].title, toggles[i].help);
        describe(sheet, display, (const char[]){toggles[i].key, '\0'}, help);
    }
    sheet_gap(sheet);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (actions[i].label) describe(sheet, display, actions[i].label, actions[i].help);
    }
}

static const Action *action_for(int key) {
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        const int *keys = actions[i].keys;
        if (key == keys[0] || key == keys[1] || key == keys[2]) return &actions[i];
    }
    return NULL;
}

static int rows_for(const Display *display, int key) {
    switch (key) {
    case PRESS_UP: return -1;
    case PRESS_DOWN: return 1;
    case PRESS_PAGE_UP: return -display->page_rows;
    case PRESS_PAGE_DOWN:
    case ' ': return display->page_rows;
    case PRESS_HOME: return -FAR;
    case PRESS_END: return FAR;
    default: return 0;
    }
}

// Returns whether the overlay took the key. Any other closes it, and then acts as usual.
static bool press_on_overlay(State *state, int key, const Action *action) {
    Display *display = &state->display;
    int rows = rows_for(display, key), last = (int)state->tour.paths->len - 1;
    if (rows) {
        display->overlay_scroll = CLAMP(display->overlay_scroll + rows, 0, FAR);
        display->listed = CLAMP(display->listed + rows, 0, last);
        return true;
    }
    bool leaves_open = key == PRESS_CONTROL('Z') || key == PRESS_CONTROL('L');
    if (leaves_open || (action && action->act == show_overlay)) return false;
    bool lists = display->overlay == OVERLAY_LESSONS, enters = key == '\n' || key == '\r';
    display->overlay = OVERLAY_NONE;
    if (lists && enters) navigate_to_lesson(state, display->listed, STEP_LATEST);
    if (lists && key >= PRESS_LESSON)
        navigate_to_lesson(state, MIN(key - PRESS_LESSON, last), STEP_LATEST);
    return enters || key == 'q' || key == PRESS_ESCAPE;
}

// The keys that the lesson itself gives a meaning: toggles, choices, and clicks on tabs, knobs and
// lines.
static void press_on_control(State *state, int key) {
    for (ToggleId i = 0; i < TOGGLE_COUNT; i++) {
        if (key == toggles[i].key)
            navigate_to_settings(state, settings_flipped(state->tour.settings, i));
    }
    int view = key - PRESS_VIEW, knob = key - PRESS_KNOB;
    if (key >= '1' && key <= '9') navigate_answer(state, key - '0');
    if (view >= 0 && view < VIEW_COUNT) show_view(state, view);
    if (knob >= 0 && knob < state->tour.experiment->knob_count && key < PRESS_LINE)
        state->display.knob = knob;
    if (key < PRESS_LINE || key >= PRESS_LESSON) return;
    Scene scene = state_scene(state);
    Focus focus = focus_of(scene.inspection, scene.aim, scene.cue);
    aim(state, AXIS_LINE, key - PRESS_LINE - focus.at[AXIS_LINE]);
}

Next actions_press(State *state, int key) {
    if (key == PRESS_RESIZE) return NEXT_DRAW;
    const Action *action = action_for(key);
    display_dismiss(&state->display);
    live_touch(&state->live);
    if (state->display.overlay && press_on_overlay(state, key, action)) return NEXT_DRAW;
    if (state->tour.experiment) press_on_control(state, key);
    if (!action || (action->reach == IN_A_LESSON && !state->tour.experiment)) return NEXT_DRAW;
    return action->act(state, action->argument);
}
