// The History view: a row of bars for each saved version, over the chosen one's change or its text.
#include "views/versions.h"

#include "base/diff.h"
#include "explain/change.h"
#include "explain/verdict.h"
#include "views/chart.h"
#include "views/view.h"

#include <math.h>
#include <string.h>

enum {
    NUMBER_COLUMNS = 6,
    FIGURE_COLUMNS = 11,
    BRIEF_COLUMNS = 18,
    LINES_COLUMNS = 8,
    LEAST_TRACK_COLUMNS = 10,
    CONTEXT_LINES = 1,
};

static const int shown_watches[] = {WATCH_KERNEL, WATCH_TOTAL};

static Style style_of(const Change *change) {
    if (change->kind == CHANGE_FASTER) return INK_GOOD;
    if (change->kind == CHANGE_SPOILT) return INK_BAD;
    bool warns = change->kind == CHANGE_SLOWER || change->agreement.kind == AGREEMENT_DIFFERENT;
    return warns ? INK_WARN : INK_PLAIN;
}

static char *subject_of(const Versions *versions, int index, int baseline) {
    bool is_latest = index == versions_count(versions) - 1;
    int number = versions_at(versions, index)->number;
    if (baseline < 0 || baseline == index - 1)
        return is_latest ? g_strdup("Your edit") : g_strdup_printf("Version %d", number);
    g_autofree char *own =
        is_latest ? g_strdup("your edit") : g_strdup_printf("version %d", number);
    return g_strdup_printf("Against version %d, %s", versions_at(versions, baseline)->number, own);
}

void versions_say(Sheet *sheet, const Versions *versions, int index) {
    const Run *run = versions_run(versions, index);
    if (index == 0 || !run_is_measured(run) || !run->done) return;
    int baseline = versions_baseline(versions, index);
    // What is wrong needs nothing to be compared with.
    if (verdict_of(run) > RESULT_UNCHECKED) baseline = index;
    g_autofree char *who = subject_of(versions, index, baseline == index ? -1 : baseline);
    if (baseline < 0) {
        sheet_say(sheet, STYLE_BOLD, "%s has no earlier run with these settings to compare with.",
                  who);
        return;
    }
    Change change = change_of(versions_run(versions, baseline), run);
    g_autofree char *sentence = change_sentence(&change, who);
    sheet_say(sheet, style_of(&change) | STYLE_BOLD, "%s", sentence);
}

// ---- The rows ----

typedef struct {
    int bar_count, track;
    bool has_lines;
    double most_ms[G_N_ELEMENTS(shown_watches)];
    const Run *latest; // With times; or NULL.
} VersionColumns;

// Its run, if that may stand beside the latest.
static const Run *shown_run(const Versions *versions, int index, const VersionColumns *columns) {
    const Run *run = versions_run(versions, index);
    return run_is_measured(run) && run_comparable(run, columns->latest) ? run : NULL;
}

static VersionColumns columns_of(const Versions *versions, int width) {
    int room = width - NUMBER_COLUMNS - BRIEF_COLUMNS - 1;
    VersionColumns columns = {.bar_count = 1};
    if (room - LINES_COLUMNS >= 2 * (LEAST_TRACK_COLUMNS + FIGURE_COLUMNS + 1)) {
        columns = (VersionColumns){.bar_count = 2, .has_lines = true};
        room -= LINES_COLUMNS;
    }
    columns.track = room / columns.bar_count - FIGURE_COLUMNS - 1;
    for (int i = versions_count(versions) - 1; i >= 0; i--) {
        if (!columns.latest && run_is_measured(versions_run(versions, i)))
            columns.latest = versions_run(versions, i);
        const Run *run = shown_run(versions, i, &columns);
        for (int bar = 0; run && bar < columns.bar_count; bar++)
            columns.most_ms[bar] =
                fmax(columns.most_ms[bar], change_stats(run, shown_watches[bar]).median_ms);
    }
    return columns;
}

static int bar_start(const VersionColumns *columns, int bar) {
    return NUMBER_COLUMNS + bar * (columns->track + FIGURE_COLUMNS + 1);
}

static const char *why_no_bars(const Versions *versions, int index) {
    const Run *run = versions_run(versions, index);
    bool can_run =
        versions_at(versions, index)->experiment || index == versions_count(versions) - 1;
    if (!run) return can_run ? "…" : "not run to its end with these settings";
    if (g_error_matches(run->error, WW_ERROR, ERROR_UNRECORDED)) return "not recorded";
    if (g_error_matches(run->error, WW_ERROR, ERROR_INPUT)) return "has an error";
    return run->error ? run->error->message : "for another card";
}

static void draw_brief(const Versions *versions, int index, Pane place) {
    const Run *run = versions_run(versions, index);
    int baseline = versions_baseline(versions, index);
    if (!run->done) return;
    if (verdict_of(run) > RESULT_UNCHECKED) {
        pane_text(place, 0, 0, INK_BAD, result_name(verdict_of(run)));
    } else if (baseline >= 0) {
        Change change = change_of(versions_run(versions, baseline), run);
        g_autofree char *brief = change_brief(&change);
        pane_text(place, 0, 0, style_of(&change), brief);
    }
}

static void draw_row(const Versions *versions, int index, bool chosen,
                     const VersionColumns *columns, Pane row) {
    const SavedVersion *version = versions_at(versions, index);
    const Run *run = shown_run(versions, index, columns);
    int brief = bar_start(columns, columns->bar_count);
    pane_print(row, 0, 0, chosen ? INK_ACCENT | STYLE_BOLD : INK_PLAIN, "%s %d", chosen ? "▸" : " ",
               version->number);
    if (columns->has_lines && index > 0) {
        g_autofree char *lines = g_strdup_printf("+%d -%d", version->added, version->removed);
        pane_right(row, row.width - 1, 0, INK_DIM, lines);
    }
    if (!run) {
        pane_text(row, NUMBER_COLUMNS, 0, INK_DIM, why_no_bars(versions, index));
        return;
    }
    bool sound = verdict_of(run) <= RESULT_UNCHECKED;
    for (int bar = 0; bar < columns->bar_count; bar++) {
        Stats stats = change_stats(run, shown_watches[bar]);
        Pane track = pane_part(row, bar_start(columns, bar), 0, columns->track, 1);
        Style ink = sound ? view_ink(shown_watches[bar]) : INK_DIM;
        if (stats.count) chart_time(track, scale_linear(columns->most_ms[bar]), stats, ink);
        pane_right(row, bar_start(columns, bar + 1) - 2, 0, sound ? STYLE_BOLD : INK_DIM,
                   change_time(stats).text);
    }
    draw_brief(versions, index, pane_part(row, brief, 0, BRIEF_COLUMNS, 1));
}

static void draw_rows(const Versions *versions, int chosen, Pane pane) {
    VersionColumns columns = columns_of(versions, pane.width);
    Pane heading = pane_take_top(&pane, 1);
    pane_text(heading, 0, 0, INK_DIM, "save");
    for (int bar = 0; columns.latest && bar < columns.bar_count; bar++)
        pane_text(heading, bar_start(&columns, bar), 0, INK_DIM,
                  plan_watch_title(columns.latest->plan, shown_watches[bar]));
    if (columns.has_lines) pane_right(heading, heading.width - 1, 0, INK_DIM, "lines");
    int count = versions_count(versions), first = chosen - pane.height / 2;
    pane_scroll_bar(pane, count, &first);
    for (int y = 0; y < pane.height && first + y < count; y++)
        draw_row(versions, first + y, first + y == chosen, &columns,
                 pane_part(pane, 0, y, pane.width, 1));
}

// ---- The text ----

static bool is_near_change(const GArray *diff, int at) {
    for (int i = MAX(at - CONTEXT_LINES, 0); i <= at + CONTEXT_LINES && i < (int)diff->len; i++) {
        if (g_array_index(diff, DiffLine, i).change != ' ') return true;
    }
    return false;
}

// `old` are the lines of the version before, and for the first version its own.
static void list_file(GArray *lines, const VersionFile *file, GStrv old, bool whole) {
    g_autoptr(GArray) diff = diff_lines(old, file->lines);
    for (int i = 0; i < (int)diff->len; i++) {
        DiffLine line = g_array_index(diff, DiffLine, i);
        ListedLine listed = {0, NULL, '-', INK_BAD | STYLE_BOLD, INK_DIM};
        if (whole ? line.change == '-' : !is_near_change(diff, i)) continue;
        if (line.change == '-') {
            listed.text = old[line.index];
        } else {
            listed = (ListedLine){line.index + 1, file->lines[line.index]};
        }
        if (line.change == '+') {
            listed.mark = '+';
            listed.mark_style = INK_GOOD | STYLE_BOLD;
        }
        g_array_append_val(lines, listed);
    }
}

static GArray *lines_of(const Versions *versions, int index, bool whole) {
    GArray *lines = g_array_new(false, false, sizeof(ListedLine));
    const SavedVersion *version = versions_at(versions, index);
    const SavedVersion *before = versions_at(versions, MAX(index - 1, 0));
    for (guint i = 0; i < version->files->len; i++) {
        const VersionFile *file = version->files->pdata[i], *old = version_file_like(before, file);
        guint start = lines->len;
        list_file(lines, file, old ? old->lines : (char *[]){NULL}, whole);
        if (version->files->len == 1 || lines->len == start) continue;
        ListedLine name = {
            0, strrchr(file->path, '/') + 1, U'▸', INK_ACCENT, INK_ACCENT, .is_prose = true};
        g_array_insert_val(lines, start, name);
    }
    return lines;
}

static int first_added(const GArray *lines) {
    for (guint i = 0; i < lines->len; i++) {
        if (g_array_index(lines, ListedLine, i).mark == '+') return (int)i;
    }
    return 0;
}

static void draw_text(Scene *scene, int index, bool whole, Pane pane) {
    const SavedVersion *version = versions_at(scene->versions, index);
    Pane rule = pane_take_top(&pane, 1);
    pane_fill(rule, INK_DIM, U'─');
    pane_print(rule, 1, 0, INK_PLAIN, " %s %d, %s at %s ", whole ? "Version" : "Changed in version",
               version->number, index ? "saved" : "opened", version->saved_at);
    g_autoptr(GArray) lines = lines_of(scene->versions, index, whole);
    Listing listing = {(const ListedLine *)(void *)lines->data, (int)lines->len, .chosen = -1};
    if (scene->scroll == SCROLL_UNSET)
        scene->scroll =
            whole ? listing_row(&listing, pane.width, first_added(lines)) - pane.height / 3 : 0;
    listing_draw(&listing, pane, &scene->scroll);
}

int view_history_rows(G_GNUC_UNUSED const Scene *scene) {
    enum { LEAST_ROWS = 11 };
    return LEAST_ROWS;
}

void view_history(Scene *scene, Pane pane) {
    const Versions *versions = scene->versions;
    if (!versions) return;
    int count = versions_count(versions), chosen = versions_index(versions, scene->version);
    bool is_zoomed = scene->zoom % 2;
    if (!is_zoomed) {
        g_auto(Sheet) sheet = sheet_new(pane.width);
        versions_say(&sheet, versions, chosen);
        if (count == 1) sheet_say(&sheet, INK_DIM, "Press e to edit. Each save gets a row here.");
        int rows = CLAMP((pane.height - 3) / 2, 1, count);
        draw_rows(versions, chosen, pane_take_top(&pane, 1 + rows));
        if (sheet_height(&sheet) && pane.height > view_history_rows(scene)) pane_take_top(&pane, 1);
        sheet_draw(&sheet, pane_take_top(&pane, sheet_height(&sheet)));
    }
    draw_text(scene, chosen, is_zoomed || chosen == 0, pane);
}
