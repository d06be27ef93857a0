#include "explorer/heading.h"

#include "screen/glyphs.h"
#include "screen/keys.h"

#include <string.h>

enum { SHORT_STEP_COLUMNS = 5, LONG_STEP_COLUMNS = 13, GAP = 2 };

// Until a run has something to show, the bars on the screen are its ghost's.
static const Run *shown_run(const State *state) {
    const Run *run = state->measuring.current, *ghost = measuring_backdrop(&state->measuring);
    return run_has_data(run) || !ghost ? run : ghost;
}

static char *title_of(const Tour *tour) {
    if (!tour->experiment) return experiment_name(tour_path(tour));
    return g_strdup(tour->experiment->origin->title);
}

static int title_columns(const Tour *tour) {
    g_autofree char *title = title_of(tour);
    int number = tour->lesson < 9 ? 2 : 3;
    return number + (tour->on_copy ? (int)strlen("(copy) ") : 0) + glyphs_width(title);
}

char *heading_overflow(const State *state, int width) {
    const Run *run = shown_run(state);
    g_autofree char *label = run ? run_source_label(run) : NULL;
    if (!label || !(strstr(label, " · ") || run_is_estimated(run))) return NULL;
    int needed = title_columns(&state->tour) + SHORT_STEP_COLUMNS + glyphs_width(label) + 3 * GAP;
    return needed > width ? g_steal_pointer(&label) : NULL;
}

// Returns the column where it starts.
static int draw_source(const State *state, Pane row) {
    static const char *const briefly[] = {[SOURCE_AUTO] = "",
                                          [SOURCE_GPU] = "live",
                                          [SOURCE_RECORDING] = "recorded",
                                          [SOURCE_CPU] = "CPU"};
    const Run *run = shown_run(state);
    if (!run) return row.width;
    g_autofree char *label = run_source_label(run);
    g_autofree char *overflow = heading_overflow(state, row.width + 2);
    Style style = run->source == SOURCE_GPU ? INK_GOOD : INK_WARN;
    if (measuring_is_lost(&state->measuring)) style = INK_BAD;
    const char *brief = run_is_estimated(run) ? "estimate" : briefly[run->source];
    int start = pane_right(row, row.width, 0, style, overflow ? brief : label);
    pane_button(row, start, row.width, 0, 'g');
    return start;
}

static void draw_title(const State *state, Pane row) {
    const Tour *tour = &state->tour;
    int end = draw_source(state, row) - GAP;
    if (tour->experiment && tour->experiment->step_count > 1) {
        bool roomy = title_columns(tour) + LONG_STEP_COLUMNS <= end;
        g_autofree char *step = g_strdup_printf(roomy ? "step %d of %d" : "%d/%d", tour->step + 1,
                                                tour->experiment->step_count);
        end = pane_right(row, end, 0, INK_DIM, step) - GAP;
    }
    row = pane_part(row, 0, 0, end, 1);
    g_autofree char *title = title_of(tour);
    int x = 0;
    if (tour->paths->len > 1)
        x = pane_print(row, 0, 0, INK_ACCENT | STYLE_BOLD, "%d ", tour->lesson + 1);
    if (tour->on_copy) x = pane_text(row, x, 0, INK_WARN, "(copy) ");
    pane_button(row, 0, pane_text(row, x, 0, STYLE_BOLD, title), 0, 'l');
}

static bool has_tab(const State *state, ViewId view) {
    return view == state->display.view || state_offers(state, view, shown_run(state));
}

// Returns the column after them. Short of room, the rule between two tabs goes, and then a space.
static int draw_tabs(const State *state, Pane rule) {
    int letters = 0, count = 0, x = 1;
    for (ViewId view = 0; view < VIEW_COUNT; view++) {
        count += has_tab(state, view);
        letters += has_tab(state, view) ? glyphs_width(views[view].title) : 0;
    }
    int between = CLAMP((rule.width - letters - 2) / count, 1, 3);
    for (ViewId view = 0; view < VIEW_COUNT; view++) {
        if (!has_tab(state, view)) continue;
        bool open = view == state->display.view;
        Style style = open ? INK_ACCENT | STYLE_BOLD : INK_DIM;
        int end = pane_text(rule, x + 1, 0, style, views[view].title);
        bool follows_open = pane_cell(rule, x, 0) && pane_cell(rule, x, 0)->glyph == ']';
        if (!follows_open) pane_put(rule, x, 0, style, open ? '[' : ' ');
        pane_put(rule, end, 0, style, open ? ']' : ' ');
        pane_button(rule, x, end, 0, PRESS_VIEW + (int)view);
        x = end + between - 1;
    }
    return x + (between == 1);
}

static void draw_rule(const State *state, Pane rule) {
    pane_fill(rule, INK_DIM, U'─');
    if (!state->tour.experiment || state->display.overlay) return;
    int free = rule.width - 1 - draw_tabs(state, rule);
    const char *note = " changed, r resets ";
    if ((int)strlen(note) > free) note = "reset";
    if (!tour_is_changed(&state->tour) || (int)strlen(note) > free) return;
    pane_button(rule, pane_right(rule, rule.width - 1, 0, INK_WARN, note), rule.width, 0, 'r');
}

void heading_draw(const State *state, Pane *pane) {
    const Step *step = tour_step(&state->tour);
    Pane row = pane_take_top(pane, 1);
    draw_title(state, pane_part(row, 1, 0, row.width - 2, 1));
    // A class needs no tabs until the lecturer leaves the step as it was written.
    bool as_written = step && view_named(step->view) == state->display.view &&
                      !tour_is_changed(&state->tour) && !state->display.overlay;
    if (!state->display.large || !as_written) draw_rule(state, pane_take_top(pane, 1));
}
