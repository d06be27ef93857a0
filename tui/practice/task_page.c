#include "practice/task_page.h"

#include "base/bounds.h"
#include "base/text.h"
#include "explain/verdict.h"
#include "practice/keys.h"
#include "screen/glyphs.h"
#include "screen/keys.h"

#include <math.h>

enum {
    SIDE_BY_SIDE_COLUMNS = 130,
    TEXT_COLUMNS = 56, // Beside the Warp view.
    WIDEST_TEXT_COLUMNS = 118,
    LEAST_WARP_ROWS = 8,
    MOST_TEST_ROWS = 4,
    EXCERPT_LINES = 2, // On each side of a line that does not compile.
};

void task_page_add_hint(const Desk *desk, Sheet *sheet, int index) {
    GStrv hints = desk->exercise->hints;
    g_autofree char *label = g_strdup_printf("Hint %d/%u ", index + 1, g_strv_length(hints));
    sheet_add(sheet, INK_WARN | STYLE_BOLD, label, INK_PLAIN, hints[index]);
}

// Returns the rows that they take. With a pane of no height it only counts them.
static int draw_tests(const Desk *desk, Pane pane) {
    const Marks *marks = desk->marks;
    int x = 0, y = 0;
    for (int i = 0; i < desk->exercise->test_count; i++) {
        const char *name = desk->exercise->tests[i].name;
        const Mark *mark = marks && i < marks->count ? &marks->marks[i] : NULL;
        int width = glyphs_width(name) + 2;
        if (x > 0 && x + width > pane.width) {
            x = 0;
            y++;
        }
        Style ink = !mark ? INK_DIM : mark->cause ? INK_BAD : INK_GOOD;
        const char *sign = !mark ? "·" : mark->cause ? "✗" : "✓";
        if (y < pane.height) {
            pane_text(pane, x, y, (desk->running ? INK_DIM : ink) | STYLE_BOLD, sign);
            pane_text(pane, x + 2, y, mark && i == desk->chosen ? STYLE_REVERSE : INK_PLAIN, name);
            pane_button(pane, x, x + width, y, PRESS_KNOB + i);
        }
        x += width + 3;
    }
    return y + 1;
}

static void add_outcome(const Desk *desk, Sheet *sheet) {
    const Mark *mark = desk_mark(desk);
    if (desk->marks && desk->marks->error) {
        sheet_add(sheet, INK_BAD | STYLE_BOLD, "! ", INK_PLAIN, desk->marks->error->message);
    } else if (mark && mark->cause) {
        sheet_add(sheet, INK_BAD | STYLE_BOLD, "✗ ", INK_PLAIN, mark_message(mark, false));
    } else if (desk_passes(desk)) {
        bool is_last = desk->at + 1 == (int)desk->paths->len;
        sheet_say(sheet, INK_GOOD | STYLE_BOLD, "✓ Every test passes.%s%s",
                  is_last ? "" : " Press n for the next exercise.",
                  desk->exercise->solution ? " Press s for the solution." : "");
    } else if (mark) {
        sheet_say(sheet, INK_GOOD, "✓ This test passes.");
    }
    if (mark && mark->output && !mark->test->hidden)
        sheet_say(sheet, INK_DIM, "  The kernel printed something. Press i to see it.");
}

static void draw_time(Pane row, const char *label, Style ink, double ms, double longest_ms) {
    enum { LABEL_COLUMNS = 9, FIGURE_COLUMNS = 10 };
    int room = MAX(row.width - LABEL_COLUMNS - FIGURE_COLUMNS, 1);
    int length = isnan(ms) ? 0 : MAX((int)lround(room * ms / longest_ms), 1);
    pane_text(row, 0, 0, INK_PLAIN, label);
    pane_fill(pane_part(row, LABEL_COLUMNS, 0, length, 1), ink, U'█');
    pane_right(row, row.width, 0, STYLE_BOLD, units_time(ms).text);
}

// NULL when there is nothing to say, as with no GPU.
static char *words_on_timing(const Desk *desk) {
    const Run *own = desk->timing.own, *solution = desk->timing.solution;
    if (!own || dispatcher_gpu_problem(desk->timing.dispatcher) || !(own->plan || own->done))
        return NULL;
    if (own->error) return g_strdup_printf("Not timed: %s", own->error->message);
    if (!own->done || (solution && !solution->done)) return g_strdup("Timing it on the GPU…");
    g_autofree char *reason = verdict_reason(own), *source = run_source_label(own);
    g_autofree char *settings =
        settings_describe(own->settings, desk->exercise->experiment->defaults);
    if (isnan(timing_ms(own))) return g_strdup_printf("Not timed. With %s: %s", settings, reason);
    return g_strdup_printf("The kernel's busy time on %s%s%s", source, *settings ? ", with " : "",
                           settings);
}

static void draw_timing(const Desk *desk, Pane *pane) {
    g_autofree char *words = words_on_timing(desk);
    if (!words) return;
    g_auto(Sheet) sheet = sheet_new(pane->width);
    sheet_say(&sheet, INK_DIM, "%s", words);
    sheet_draw(&sheet, pane_take_top(pane, MIN(sheet_height(&sheet), 3)));
    double own_ms = timing_ms(desk->timing.own), solution_ms = timing_ms(desk->timing.solution);
    if (isnan(own_ms)) return;
    double longest_ms = fmax(own_ms, solution_ms);
    draw_time(pane_take_top(pane, 1), "yours", INK_KERNEL, own_ms, longest_ms);
    if (desk->exercise->solution)
        draw_time(pane_take_top(pane, 1), "solution", INK_DIM, solution_ms, longest_ms);
}

// A kernel that does not compile has no lanes, so the lines around the error stand there.
static void draw_excerpt(const Desk *desk, const Mark *mark, Pane pane) {
    g_autofree char *path = origin_beside(desk->file, mark->file);
    g_autofree char *text = text_read(path, LIMIT_SUBMISSION_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    int first = MAX(mark->line - EXCERPT_LINES, 1);
    int last = MIN(mark->line + EXCERPT_LINES, (int)g_strv_length(lines));
    for (int line = first; line <= last && line - first < pane.height; line++) {
        bool blamed = line == mark->line;
        int x = pane_print(pane, 0, line - first, blamed ? INK_BAD | STYLE_BOLD : INK_DIM,
                           "%s%3d  ", blamed ? "▸" : " ", line);
        pane_text(pane, x, line - first, blamed ? STYLE_BOLD : INK_PLAIN, lines[line - 1]);
    }
}

void task_page_draw_warp(const Desk *desk, Pane pane) {
    const Mark *mark = desk_mark(desk);
    const Run *run = desk_run(desk);
    if (mark && mark->test->hidden) {
        view_say(pane, "This test is hidden, so its lanes are not drawn.");
    } else if (mark && !run && mark->file) {
        draw_excerpt(desk, mark, pane);
    } else if (run) {
        // On the main page the test's own message has already told these.
        char findings[] = "findings", result[] = "result", *told[] = {findings, result, NULL};
        Scene scene = {.run = run,
                       .inspection = run->inspection,
                       .inspection_before = desk->before ? desk->before->inspection : NULL,
                       .hide = desk->page == PAGE_TASK ? told : NULL,
                       .cue = keys_cue(desk),
                       .zoom = desk->zoom,
                       .aim = desk->aim};
        view_warp(&scene, pane);
    }
}

// The outcome and the hint get their rows first. The task gives way, and i has all of it.
static void draw_words(const Desk *desk, Pane *pane, int spared_rows) {
    int width = MIN(pane->width, WIDEST_TEXT_COLUMNS);
    g_auto(Sheet) task = sheet_new(width), hint = sheet_new(width), outcome = sheet_new(width);
    add_outcome(desk, &outcome);
    if (desk_hints_shown(desk) && !desk_passes(desk))
        task_page_add_hint(desk, &hint, desk_hints_shown(desk) - 1);
    int test_rows = MIN(draw_tests(desk, pane_part(*pane, 0, 0, width, 0)), MOST_TEST_ROWS);
    int needed = sheet_height(&hint) + test_rows + sheet_height(&outcome);
    sheet_say(&task, INK_PLAIN, "%s", desk->exercise->task);
    int task_rows = MIN(sheet_height(&task), MAX(pane->height - needed, 1));
    int gap = pane->height - spared_rows - needed - task_rows >= 3;
    sheet_draw(&task, pane_take_top(pane, task_rows));
    sheet_draw(&hint, pane_take_top(pane, sheet_height(&hint)));
    pane_take_top(pane, gap);
    draw_tests(desk, pane_part(pane_take_top(pane, test_rows), 0, 0, width, test_rows));
    pane_take_top(pane, gap);
    sheet_draw(&outcome, pane_take_top(pane, sheet_height(&outcome)));
    Pane timing = pane_part(*pane, 0, 0, width, pane->height);
    draw_timing(desk, &timing);
    pane_take_top(pane, pane->height - timing.height + gap);
}

void task_page_draw(const Desk *desk, Pane pane) {
    if (pane.width >= SIDE_BY_SIDE_COLUMNS) {
        Pane words = pane_part(pane, 0, 0, TEXT_COLUMNS, pane.height);
        draw_words(desk, &words, 0);
        pane_fill(pane_part(pane, TEXT_COLUMNS + 1, 0, 1, pane.height), INK_DIM, U'│');
        task_page_draw_warp(desk, pane_part(pane, TEXT_COLUMNS + 3, 0, pane.width, pane.height));
        return;
    }
    draw_words(desk, &pane, LEAST_WARP_ROWS + 2);
    if (pane.height >= LEAST_WARP_ROWS || !desk_run(desk)) {
        task_page_draw_warp(desk, pane);
    } else if (pane.height > 0) {
        pane_text(pane, 0, pane.height - 1, INK_DIM, "Press Tab to see the lanes.");
    }
}
