// Every step of the course at four sizes and in every mode, drawn with no terminal so as to be
// quick. The canvas counts each text that was cut short or written over.
#include "course.h"
#include "explorer/actions.h"
#include "explorer/frame.h"
#include "explorer/navigation.h"
#include "explorer/prose.h"
#include "screen/glyphs.h"
#include "screen/keys.h"
#include "support/support.h"

#include <locale.h>

typedef struct {
    int columns, rows;
} Size;

static const Size sizes[] = {{60, 20}, {80, 24}, {100, 30}, {160, 44}};

static void settle(State *state) {
    for (state_advance(state); state->measuring.in_hand; state_advance(state))
        g_main_context_iteration(NULL, true);
}

static void complain(const State *state, const char *screen, const char *what) {
    g_test_message("%s, step %d: %s\n%s", state->tour.experiment->name, state->tour.step + 1, what,
                   screen);
    g_test_fail();
}

// Returns the screen as text. Free with g_free.
static char *look(State *state, Size size) {
    g_autoptr(Canvas) canvas = canvas_new(size.columns, size.rows);
    frame_draw(state, canvas_pane(canvas));
    char *screen = canvas_text(canvas, false);
    // Machine code is not prose, and its long lines do end in dots.
    if (canvas->cuts && state->display.view != VIEW_ASSEMBLY)
        complain(state, screen, "text is cut");
    if (canvas->overprints) complain(state, screen, "text is overprinted");
    if (state->display.ascii && strstr(screen, "ress →")) complain(state, screen, "an arrow key");
    return screen;
}

// The step's words must all come, in order, as its pages are turned.
static void read_pages(State *state, Size size) {
    g_autoptr(GString) seen = g_string_new(NULL);
    for (int page = 0; page == 0 || page < state->display.pages; page++) {
        state->display.page = page;
        g_autofree char *screen = look(state, size);
        g_string_append(seen, screen);
    }
    state->display.page = 0;
    g_autofree char *text = prose_text(state);
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    const char *at = seen->str;
    for (char **word = words; *word && at; word++) at = strstr(at, *word);
    if (!at) complain(state, seen->str, "some of the step's text is missing");
}

static void read_everywhere(State *state) {
    settle(state);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        state->display.ascii = i % 2;
        read_pages(state, sizes[i / 2]);
    }
    state->display.ascii = false;
}

// Every line's picture, where there is least room for it.
static void walk_lines(State *state) {
    actions_press(state, PRESS_HOME);
    for (int before = -1; state->display.aim.along[AXIS_LINE] != before;) {
        before = state->display.aim.along[AXIS_LINE];
        g_free(look(state, sizes[0]));
        actions_press(state, PRESS_DOWN);
    }
}

static void walk_step(State *state) {
    read_everywhere(state);
    if (state_is_asking(state)) {
        actions_press(state, '2');
        read_everywhere(state);
    }
    ViewId own = state->display.view;
    for (actions_press(state, '\t'); state->display.view != own; actions_press(state, '\t')) {
        // These two would measure other settings, and the steps that open them are walked above.
        if (state->display.view == VIEW_SWEEP || state->display.view == VIEW_ASSEMBLY) continue;
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) g_free(look(state, sizes[i]));
        if (state->display.view == VIEW_WARP && !state->display.large) walk_lines(state);
    }
}

static void walk(bool large) {
    g_autofree char *locale = g_strdup(setlocale(LC_CTYPE, NULL));
    setlocale(LC_CTYPE, "C.UTF-8");
    g_autoptr(GPtrArray) paths =
        course_find_all((char *[]){(char *)in_source("experiments"), NULL}, NULL);
    DispatcherOptions options = {.worker = NULL, .device = -1, .timeout_s = 30};
    State state;
    state_init(&state, dispatcher_new(options), SOURCE_RECORDING, paths);
    state.display.large = large;
    int steps = 0;
    for (int lesson = 0; lesson < (int)paths->len; lesson++) {
        navigate_to_lesson(&state, lesson, 0);
        g_assert_no_error(state.tour.trouble);
        for (int step = 0; step < state.tour.experiment->step_count; step++, steps++) {
            if (step) navigate_by(&state, 1);
            walk_step(&state);
        }
    }
    g_assert_cmpint(steps, >=, 80);
    state_clear(&state);
    setlocale(LC_CTYPE, locale);
}

TEST("walk", no_text_is_cut_or_overprinted_at_a_desk) {
    walk(false);
}

TEST("walk", no_text_is_cut_or_overprinted_in_a_lecture) {
    walk(true);
}

TEST("walk", the_canvas_notices_both) {
    g_autoptr(Canvas) canvas = canvas_new(10, 2);
    Pane pane = canvas_pane(canvas);
    pane_text(pane, 0, 0, INK_PLAIN, "ten across");
    pane_text(pane, 0, 5, INK_PLAIN, "scrolled out of sight");
    g_assert_cmpint(canvas->cuts + canvas->overprints, ==, 0);
    pane_text(pane, 0, 1, INK_PLAIN, "eleven wide");
    g_assert_cmpint(canvas->cuts, ==, 1);
    pane_text(pane, 9, 0, INK_PLAIN, "x");
    g_assert_cmpint(canvas->overprints, ==, 1);
}
