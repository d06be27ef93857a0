#include "views/page.h"

#include "screen/glyphs.h"
#include "views/notes.h"
#include "views/view.h"

#include <string.h>

enum { PAGE_COLUMNS = 80, PLOT_ROWS = 16, SPARE_ROWS = 200 };
enum { RUN_ROWS = 2000 }; // Room for as many findings and stopwatches as a run can have.

static void draw_heading(Pane *pane, const Run *run, const char *swept, const char *text) {
    g_autofree char *source = run_source_label(run);
    // Whatever agrees with this goes unsaid: the rarer toggles at their defaults, and the swept
    // knob.
    KnobSetting knob = {swept, swept ? settings_get(run->settings, swept) : (Choice){CHOICE_NONE}};
    g_autoptr(Settings) unsaid = settings_new(&knob, swept != NULL);
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) {
        if (toggles[id].always_shown) unsaid->on[id] = !settings_on(run->settings, id);
    }
    g_autofree char *settings = settings_describe(run->settings, unsaid);
    Pane top = pane_take_top(pane, 1);
    pane_text(pane_part(top, 0, 0, pane_right(top, top.width, 0, INK_PLAIN, source) - 2, 1), 0, 0,
              INK_PLAIN, run->origin->title);
    g_auto(Sheet) sheet = sheet_new(pane->width);
    sheet_say(&sheet, INK_PLAIN, "%s", settings);
    if (text && *text) {
        sheet_gap(&sheet);
        sheet_say(&sheet, INK_PLAIN, "%s", text);
    }
    sheet_draw(&sheet, pane_take_top(pane, sheet_height(&sheet) + 1));
}

// A line at a time, since a canvas for a megabyte of short lines would not fit in memory.
static void append_output(GString *page, const Run *run, bool ascii) {
    g_autofree char *output = g_strchomp(check_printed(&run->check));
    if (*output) g_string_append_printf(page, "\n%s\n", notes_output_title(run));
    for (char *rest = *output ? output : NULL; rest;) {
        g_auto(Sheet) sheet = sheet_new(PAGE_COLUMNS);
        sheet_add(&sheet, INK_PLAIN, "  ", INK_PLAIN, strsep(&rest, "\n"));
        g_autoptr(Canvas) canvas = canvas_new(PAGE_COLUMNS, MAX(sheet_height(&sheet), 1));
        sheet_draw(&sheet, canvas_pane(canvas));
        g_autofree char *rows = canvas_text(canvas, ascii);
        g_string_append(page, rows);
    }
}

char *page_of_run(const Run *run, const char *text, bool ascii) {
    g_autoptr(Canvas) canvas = canvas_new(PAGE_COLUMNS, RUN_ROWS);
    Pane pane = canvas_pane(canvas);
    g_autofree char *spelt = text && ascii ? glyphs_spell_keys(text) : NULL;
    draw_heading(&pane, run, NULL, spelt ? spelt : text);
    view_bars(&(Scene){.run = run, .still = true}, pane);
    g_autofree char *drawn = canvas_text(canvas, ascii);
    GString *page = g_string_new(drawn);
    append_output(page, run, ascii);
    return g_string_free(page, false);
}

static void draw_table(const Sweep *sweep, Pane pane) {
    enum { COLUMN = 13 };
    pane_right(pane, COLUMN, 0, INK_PLAIN, "size");
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        pane_right(pane, COLUMN, (int)i + 1, INK_PLAIN, choice_show(sweep_value(sweep, i)).text);
        for (int watch = WATCH_HOST; run && watch <= WATCH_TOTAL; watch++) {
            pane_right(pane, COLUMN * (watch + 2), 0, INK_PLAIN,
                       plan_watch_title(run->plan, watch));
            pane_right(
                pane, COLUMN * (watch + 2), (int)i + 1, INK_PLAIN,
                run_time_text(watch == WATCH_HOST ? NULL : run, sweep_ms(sweep, i, watch)).text);
        }
    }
}

char *page_of_sweep(const Sweep *sweep, const Run *run, bool ascii) {
    g_autoptr(Canvas) canvas = canvas_new(PAGE_COLUMNS, SPARE_ROWS + (int)sweep->runs->len);
    Pane pane = canvas_pane(canvas);
    draw_heading(&pane, run, sweep->knob->name, NULL);
    if (sweep_is_over_size(sweep)) {
        draw_table(sweep, pane_take_top(&pane, (int)sweep->runs->len + 2));
        pane.height = MIN(pane.height, PLOT_ROWS);
    }
    view_sweep(&(Scene){.run = run, .sweep = sweep, .still = true}, pane);
    return canvas_text(canvas, ascii);
}
