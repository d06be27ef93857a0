#include "explorer/overlays.h"

#include "base/bounds.h"
#include "base/text.h"
#include "explorer/actions.h"
#include "explorer/prose.h"
#include "output/glossary.h"
#include "screen/keys.h"
#include "views/notes.h"

#include <string.h>

static void draw_progress(const json_t *lesson, Pane line) {
    int visited = (int)json_object_size(json_object_get(lesson, "visited")),
        steps = json_int(lesson, "steps"), asked = 0, right = 0;
    const char *number;
    json_t *step;
    json_object_foreach (json_object_get(lesson, "visited"), number, step) {
        asked += json_int(step, "answer") > 0;
        right +=
            json_int(step, "answer") > 0 && json_int(step, "answer") == json_int(step, "choice");
    }
    if (visited >= steps && visited) pane_text(line, 0, 0, INK_GOOD, "✓ done");
    if (visited < steps) pane_print(line, 0, 0, INK_DIM, "%d of %d", visited, steps);
    if (asked) pane_print(line, 8, 0, INK_DIM, "%d/%d right", right, asked);
}

static void draw_lessons(State *state, Pane pane) {
    enum { NAME_COLUMNS = 17, PROGRESS_COLUMNS = 18 };
    int scroll = state->display.listed - pane.height / 2, count = (int)state->tour.paths->len,
        end = MIN(pane.width, 100) - PROGRESS_COLUMNS;
    pane_scroll_bar(pane, count, &scroll);
    for (int y = 0; y < pane.height && scroll + y < count; y++) {
        int lesson = scroll + y;
        bool chosen = lesson == state->display.listed;
        g_autofree char *name = experiment_name(state->tour.paths->pdata[lesson]);
        int x = pane_print(pane, 0, y, INK_ACCENT | STYLE_BOLD, "%s%2d ", chosen ? "▸" : " ",
                           lesson + 1);
        pane_text(pane_part(pane, x, y, NAME_COLUMNS - 1, 1), 0, 0, INK_DIM, name);
        pane_text(pane_part(pane, 0, y, end - 1, 1), x + NAME_COLUMNS, 0,
                  chosen ? STYLE_BOLD | STYLE_REVERSE : INK_PLAIN,
                  lesson < (int)state->tour.titles->len ? state->tour.titles->pdata[lesson] : "");
        draw_progress(progress_lesson(state->tour.progress, state->tour.paths->pdata[lesson]),
                      pane_part(pane, end, y, PROGRESS_COLUMNS - 1, 1));
        pane_button(pane, 0, pane.width, y, PRESS_LESSON + lesson);
    }
}

static void add_reasons(Sheet *sheet, const State *state) {
    const char *problem = dispatcher_gpu_problem(state->measuring.dispatcher);
    if (state_is_asking(state)) {
        sheet_say(sheet, INK_PLAIN, "Make your prediction first, or skip it with Space.");
        return;
    }
    if (state->display.blank) {
        sheet_say(sheet, INK_PLAIN, "The figures are hidden. Press . to show them.");
        return;
    }
    const GError *error = state_error(state);
    if (error) sheet_say(sheet, INK_BAD, "%s", error->message);
    Scene scene = state_scene(state);
    if (run_has_data(scene.run)) notes_explain(sheet, &scene);
    if (problem) sheet_say(sheet, INK_PLAIN, "There is no live GPU: %s.", problem);
    if (!state->gathering.reading.text || !*state->gathering.reading.text) return;
    sheet_gap(sheet);
    sheet_say(sheet, STYLE_BOLD, "This step");
    sheet_say(sheet, INK_PLAIN, "%s", state->gathering.reading.text);
    if (state->gathering.reading.why)
        sheet_say(sheet, INK_WARN, "Not confirmed: %s", state->gathering.reading.why);
}

static void add_terms(Sheet *sheet, const Glossary *glossary, bool used, const char *heading) {
    int height = sheet_height(sheet);
    for (guint i = 0; i < glossary->terms->len; i++) {
        const Term *term = &g_array_index(glossary->terms, Term, i);
        if (term->used != used) continue;
        if (sheet_height(sheet) == height && height) sheet_gap(sheet);
        if (heading) sheet_say(sheet, STYLE_BOLD, "%s", g_steal_pointer(&heading));
        g_autofree char *name = g_strdup_printf("%-16s ", term->name);
        sheet_add(sheet, INK_ACCENT | STYLE_BOLD, name, INK_PLAIN, term->meaning);
    }
}

// The words that the reader has just met come first.
static void add_glossary(Sheet *sheet, const State *state) {
    static const char *const view_words[VIEW_COUNT] = {
        [VIEW_BARS] = "stopwatch busy",
        [VIEW_ASSEMBLY] = "SASS PTX register",
        [VIEW_WARP] = "warp lane sector wavefront bank",
    };
    g_autofree char *prose = state->tour.experiment ? prose_text(state) : g_strdup("");
    g_autofree char *text = g_strconcat(prose, " ", view_words[state->display.view], NULL);
    g_auto(Glossary) glossary = glossary_for(text);
    add_terms(sheet, &glossary, true, "On this screen");
    add_terms(sheet, &glossary, false, "Other terms");
}

void overlay_draw(State *state, Pane pane) {
    if (state->display.overlay == OVERLAY_LESSONS) {
        draw_lessons(state, pane);
        return;
    }
    g_auto(Sheet) sheet = sheet_new(MIN(pane.width - 2, 110));
    if (state->display.overlay == OVERLAY_HELP) actions_describe(&sheet, &state->display);
    if (state->display.overlay == OVERLAY_GLOSSARY) add_glossary(&sheet, state);
    if (state->display.overlay == OVERLAY_WHY && state->tour.experiment) add_reasons(&sheet, state);
    sheet_scroll(&sheet, pane, &state->display.overlay_scroll);
}

// Makes each choice a button on `pane`, which may be empty. An `airy` one has gaps.
static void add_question(Sheet *sheet, const State *state, Pane pane, bool airy) {
    const Step *step = tour_step(&state->tour);
    if (airy) sheet_gap(sheet);
    sheet_add(sheet, INK_ACCENT | STYLE_BOLD, "Predict: ", STYLE_BOLD, step->question);
    for (int choice = 1; step->choices[choice - 1]; choice++) {
        bool favoured = choice == state->display.vote;
        g_autofree char *mark = g_strdup_printf(" %s %d  ", favoured ? "▸" : " ", choice);
        if (airy) sheet_gap(sheet);
        pane_button(pane, 0, pane.width, sheet_height(sheet), '0' + choice);
        sheet_add(sheet, INK_ACCENT | STYLE_BOLD, mark,
                  favoured ? INK_ACCENT | STYLE_BOLD | STYLE_REVERSE : INK_PLAIN,
                  step->choices[choice - 1]);
    }
}

static int question_rows(const State *state, int width, bool airy) {
    g_auto(Sheet) sheet = sheet_new(width);
    add_question(&sheet, state, (Pane){0}, airy);
    return sheet_height(&sheet);
}

int overlay_cover_rows(const State *state, int width) {
    return state_is_asking(state) ? question_rows(state, width, false) : 3;
}

void overlay_cover(const State *state, Pane pane) {
    if (!state_is_asking(state)) {
        view_say(pane, "The figures are hidden. What do you expect?");
        return;
    }
    bool airy = question_rows(state, pane.width, true) <= pane.height;
    if (!airy && question_rows(state, pane.width, false) < pane.height) pane_take_top(&pane, 1);
    g_auto(Sheet) sheet = sheet_new(pane.width);
    add_question(&sheet, state, pane, airy);
    sheet_draw(&sheet, pane);
}

// Returns the message with the folder left out of its place, which in a narrow pane would crowd out
// the cause.
static const char *add_source_line(Sheet *sheet, const GError *error) {
    int number = 0;
    g_autofree char *file = error_place(error, &number),
                    *text = file ? text_read(file, LIMIT_SOURCE_BYTES, NULL) : NULL;
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", number + 1) : NULL;
    if (!lines || (int)g_strv_length(lines) < number) return error->message;
    g_autofree char *mark = g_strdup_printf("%4d │ ", number);
    sheet_add(sheet, INK_DIM, mark, STYLE_BOLD, g_strstrip(lines[number - 1]));
    return error->message + (strrchr(file, '/') ? strrchr(file, '/') + 1 - file : 0);
}

void overlay_error(const GError *error, const char *advice, Pane pane) {
    enum { SPARED_ROWS = 9 }; // A long error leaves the step's text and the first bars in sight.
    g_auto(Sheet) message = sheet_new(pane.width - 4), source = sheet_new(pane.width - 4),
                  help = sheet_new(pane.width - 4);
    bool mild = g_error_matches(error, WW_ERROR, ERROR_UNRECORDED);
    Style style = mild ? INK_WARN : INK_BAD;
    sheet_say(&message, style, "%s", add_source_line(&source, error));
    sheet_say(&help, INK_ACCENT, "%s", advice);
    int rows = sheet_height(&message) + MIN(sheet_height(&source), 2) + sheet_height(&help) + 2;
    Pane box = pane_take_foot(&pane, MIN(rows, MAX(pane.height - SPARED_ROWS, SPARED_ROWS)));
    pane_fill(box, style, U'│');
    pane_fill(pane_part(box, 1, 0, box.width - 2, box.height), style, U'─');
    pane_fill(pane_part(box, 1, 1, box.width - 2, box.height - 2), INK_PLAIN, ' ');
    static const gunichar corners[] = {U'┌', U'┐', U'└', U'┘'};
    for (int i = 0; i < 4; i++)
        pane_put(box, i % 2 * (box.width - 1), i / 2 * (box.height - 1), style, corners[i]);
    Pane inside = pane_part(box, 2, 1, box.width - 4, box.height - 2);
    sheet_draw(&help, pane_take_foot(&inside, sheet_height(&help)));
    sheet_draw(&source, pane_take_foot(&inside, MIN(sheet_height(&source), 2)));
    sheet_draw(&message, inside);
}
