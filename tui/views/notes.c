#include "views/notes.h"

#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/files.h"
#include "explain/findings/findings.h"
#include "explain/intervals.h"
#include "explain/lanes/caption.h"
#include "explain/lanes/cost.h"
#include "explain/verdict.h"
#include "views/advice.h"
#include "views/jotter.h"

#include "explain/estimates.h"
#include <string.h>

enum { OFFER_COLUMNS = sizeof "i: 9 more" - 1 };

// The order in which notes get their rows.
enum {
    RANK_FAULT,
    RANK_VERDICT,
    RANK_COMPARISON,
    RANK_LECTURE_RATES,
    RANK_FIRST_FINDING,
    RANK_STOPWATCH,
    RANK_RATES,
    RANK_FINDING,
    RANK_LAST,
};

static Jotting verdict_note(const Run *run) {
    static const struct {
        const char *mark;
        Style style;
    } looks[] = {[RESULT_OK] = {"✓ ", INK_GOOD},
                 [RESULT_UNCHECKED] = {"? ", INK_DIM},
                 [RESULT_WRONG] = {"✗ ", INK_BAD},
                 [RESULT_FAILED] = {"✗ ", INK_BAD},
                 [RESULT_PENDING] = {"… ", INK_DIM}};
    Result result = verdict_of(run);
    bool bad = looks[result].style == INK_BAD;
    g_autofree char *reason = verdict_reason(run);
    char *text = bad ? g_strdup_printf("%s: %s", result_name(result), reason) : g_strdup(reason);
    *text = g_ascii_toupper(*text);
    return (Jotting){bad ? RANK_FAULT : RANK_VERDICT, looks[result].mark,
                     looks[result].style | STYLE_BOLD,
                     result == RESULT_OK ? INK_PLAIN : looks[result].style, text};
}

static Jotting finding_note(const Scene *scene, const Finding *finding, int rank) {
    Style ink = (finding->kind->grave && !finding->excused ? INK_BAD : INK_WARN) | STYLE_BOLD;
    return (Jotting){rank,      finding->minor ? "· " : "! ",    finding->minor ? INK_DIM : ink,
                     INK_PLAIN, advice_sentence(scene, finding), .counted = true};
}

const char *notes_output_title(const Run *run) {
    if (!run->capture.on_standin) return "The program printed:";
    return "The program printed (on the simulator, so no time here is a GPU's):";
}

static void add_output(Sheet *sheet, const Run *run) {
    g_autofree char *output = check_printed(&run->check);
    if (!*output) return;
    sheet_gap(sheet);
    sheet_say(sheet, STYLE_BOLD, "%s", notes_output_title(run));
    sheet_add(sheet, INK_PLAIN, "  ", INK_PLAIN, output);
}

static void add_stopwatches(Sheet *sheet, const Run *run) {
    if (!run->capture.present || !run->capture.stopwatches->len) return;
    sheet_gap(sheet);
    sheet_say(sheet, STYLE_BOLD, "Its own stopwatches, as written:");
    for (guint i = 0; i < run->capture.stopwatches->len; i++) {
        Stopwatch watch = run_shown_stopwatch(run, i);
        g_autofree char *text = interval_summary(&watch);
        sheet_add(sheet, INK_PLAIN, "  ", INK_PLAIN, text);
    }
}

// On the Bars screen a program's stopwatches and the end of its output take what rows are left.
static void jot_program(GArray *jotter, const Run *run) {
    enum { MOST_PRINTED = 6 };
    for (guint i = 0; i < run->capture.stopwatches->len; i++) {
        Stopwatch watch = run_shown_stopwatch(run, i);
        char *text = interval_summary(&watch);
        jotter_add(jotter, (Jotting){RANK_STOPWATCH, "├ ", INK_ACCENT, INK_PLAIN, text});
    }
    g_autofree char *output = g_strchomp(check_printed(&run->check));
    const char *tail = output + strlen(output);
    for (int lines = 0; tail > output; tail--) {
        if (tail[-1] == '\n' && ++lines == MOST_PRINTED) break;
    }
    if (!*tail) return;
    char *text = g_strdup_printf("It printed%s%s:\n%s", tail > output ? " last" : "",
                                 run->capture.on_standin ? " (no time here is a GPU's)" : "", tail);
    jotter_add(jotter, (Jotting){RANK_LAST, "  ", .style = INK_DIM, .text = text, .whole = true});
}

// Findings wait for the last sample, so that they do not come and go as samples arrive. A hazard
// owes nothing to those.
static bool shows(const Scene *scene, const Finding *finding) {
    bool is_hazard = finding->kind->tier == TIER_RESULT && finding->advice.kind == ACTION_SHOW_WARP;
    return (is_hazard || !run_awaits(scene->run, PRODUCT_TIMES)) && !scene_hides(scene, "findings");
}

static bool is_about(const Finding *finding, Place place) {
    bool on_line = finding->line == place.line || finding->other_line == place.line;
    return finding->line && on_line && g_strcmp0(finding->file, place.file) == 0;
}

// Returns how many are held back for the key that asks why.
static int jot_findings(GArray *jotter, const Scene *scene) {
    g_autoptr(GArray) findings = findings_of(scene->run);
    Focus beside = focus_of(scene->paired ? scene->inspection : NULL, scene->aim, scene->cue);
    int shown = 0, held = 0;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (!shows(scene, finding)) continue;
        // The verdict has already said this one.
        if (g_str_equal(finding->kind->id, "launch-failed") && !scene->run->plan->captured)
            continue;
        // The Warp view has this one under its picture.
        if (beside.line && is_about(finding, beside.line->place)) continue;
        // A class gets only what it must not miss.
        if (finding->minor || (scene->large && (shown || !finding->kind->grave))) {
            held++;
            continue;
        }
        jotter_add(jotter,
                   finding_note(scene, finding, shown++ ? RANK_FINDING : RANK_FIRST_FINDING));
    }
    return held;
}

static char *against_baseline(const Run *run, const Run *baseline) {
    int watch = run->source == SOURCE_CPU && !run_is_estimated(run) ? WATCH_HOST : WATCH_TOTAL;
    g_autofree char *route = comparison_of_runs(run, baseline, watch);
    g_autofree char *kernel = comparison_of_runs(run, baseline, WATCH_KERNEL);
    return g_strdup_printf("Against the baseline: %s %s%s%s.", plan_watch_title(run->plan, watch),
                           *route ? route : "not comparable", *kernel ? ", kernel " : "", kernel);
}

static char *comparison_of(const Scene *scene) {
    const Run *run = scene_timed(scene);
    if (scene->pinned && scene->ghost && scene->ghost != run)
        return against_baseline(run, scene->ghost);
    if (scene_hides(scene, "comparison") || scene_lists(scene->hide, run, WATCH_HOST) ||
        scene_lists(scene->hide, run, WATCH_TOTAL))
        return NULL;
    // A step's own text speaks of its variants.
    g_autofree char *variants = scene->changed ? comparison_of_variants(run, scene->ghost) : NULL;
    return variants && *variants ? g_steal_pointer(&variants) : comparison_summary(run);
}

static char *limit_of(const Scene *scene) {
    bool is_held = scene_hides(scene, "findings") || scene_hides(scene, "counts") ||
                   scene_hides(scene, "busy");
    if (is_held || verdict_of(scene->run) == RESULT_FAILED) return NULL;
    return estimates_limit(estimates_main_kernel(scene->run));
}

// With no GPU, the costliest line's counts stand in for a time that says nothing of the lines.
static char *counts_of(const Scene *scene) {
    Focus focus = focus_of(scene->inspection, (Aim){0}, (Cue){0});
    if (scene->run->source != SOURCE_CPU || scene->paired || !focus.line) return NULL;
    if (focus.kernel->estimate.is_known && focus.kernel->estimate.limit != LIMIT_LAUNCH)
        return NULL;
    Cost cost = cost_of(focus.kernel, focus.line);
    if (focus.kernel->estimate.is_known && !cost_is_wasteful(cost)) return NULL;
    if (!cost.unit || scene_hides(scene, "counts")) return NULL;
    g_autofree char *sample = caption_sample(focus.kernel);
    return g_strdup_printf(
        "Counted%s%s, not timed: a warp pays %s on line %d, and the least is %s.",
        *sample ? " in " : "", sample, cost_text(cost).text, focus.line->place.line,
        cost_number(cost.least).text);
}

static char *throttling_of(const Run *run) {
    if (!run->times.throttled) return NULL;
    return g_strdup_printf("The card is throttling (%s), so its times may be longer than usual.",
                           run->times.throttled);
}

static bool fits_on_last_row(const Sheet *sheet, int columns) {
    return sheet_height(sheet) && sheet_last_width(sheet) + 2 + columns <= sheet->width;
}

static void offer_more(const Sheet *sheet, Pane pane, const char *text) {
    int y = sheet_height(sheet) - fits_on_last_row(sheet, (int)strlen(text));
    pane_button(pane, pane_right(pane, pane.width, y, INK_ACCENT, text), pane.width, y, 'i');
}

int notes_least_rows(const Scene *scene, int width) {
    enum { USUAL_ROWS = 2, MOST_ROWS = 5 };
    if (!run_has_data(scene->run) || scene_hides(scene, "result")) return USUAL_ROWS;
    Jotting verdict = verdict_note(scene->run);
    g_autofree char *text = verdict.text;
    g_auto(Sheet) sheet = sheet_new(width);
    if (verdict.rank == RANK_FAULT) sheet_add(&sheet, 0, verdict.mark, 0, text);
    return CLAMP(sheet_height(&sheet), USUAL_ROWS, MOST_ROWS);
}

void notes_draw(const Scene *scene, Pane pane) {
    const Run *run = scene->run;
    if (!run_has_data(run)) return;
    g_autoptr(GArray) jotter = jotter_new();
    jotter_add(jotter, (Jotting){RANK_FIRST_FINDING, "  ", .text = files_kept(run)});
    jotter_add(jotter, (Jotting){RANK_COMPARISON, .style = STYLE_BOLD, comparison_of(scene)});
    bool plain_good = scene->large && verdict_of(run) <= RESULT_UNCHECKED;
    if (!scene_hides(scene, "result") && !plain_good) jotter_add(jotter, verdict_note(run));
    jotter_add(jotter, (Jotting){RANK_VERDICT, "! ", INK_WARN | STYLE_BOLD, INK_WARN,
                                 throttling_of(scene_timed(scene))});
    jotter_add(jotter,
               (Jotting){RANK_VERDICT, "! ", INK_WARN | STYLE_BOLD, INK_PLAIN, estimates_gap(run)});
    char *limit = limit_of(scene);
    jotter_add(jotter, (Jotting){run_is_estimated(run) ? RANK_LECTURE_RATES : RANK_RATES, "  ",
                                 .text = limit});
    int left_out = jot_findings(jotter, scene);
    Jotting figures = {RANK_RATES, "  ", INK_DIM, INK_DIM};
    if (scene->large) figures = (Jotting){RANK_LECTURE_RATES};
    figures.text = scene_hides(scene, "busy") ? NULL : bars_rates(scene_timed(scene));
    jotter_add(jotter, figures);
    jotter_add(jotter, (Jotting){RANK_LECTURE_RATES, "  ", .text = counts_of(scene)});
    if (run->capture.present && !scene->still) jot_program(jotter, run);

    g_auto(Sheet) sheet = sheet_new(pane.width);
    int unfitted = jotter_fill(jotter, &sheet, pane.height);
    // With rows enough, one of them is worth giving up to say that there is more.
    bool crowded = sheet_height(&sheet) == pane.height && !fits_on_last_row(&sheet, OFFER_COLUMNS);
    if (crowded && pane.height > 4 && !scene->large) {
        g_array_set_size(sheet.rows, 0);
        unfitted = jotter_fill(jotter, &sheet, pane.height - 1);
    }
    left_out += unfitted;
    if (scene->still) add_stopwatches(&sheet, run);
    sheet_draw(&sheet, pane);
    if (scene->still || scene->large) return;
    g_autofree char *output = check_printed(&run->check);
    g_autofree char *more = g_strdup_printf("i: %d more", left_out);
    offer_more(&sheet, pane, *output ? "i: program output" : left_out ? more : "i: why");
}

// Returns how many findings are not there in full.
static int fill_at(Sheet *sheet, const Scene *scene, Place place, int rows) {
    g_autoptr(GArray) jotter = jotter_new();
    bool has_data = run_has_data(scene->run);
    g_autoptr(GArray) findings = has_data ? findings_of(scene->run) : NULL;
    for (guint i = 0; findings && i < findings->len; i++) {
        Finding finding = g_array_index(findings, Finding, i);
        if (!shows(scene, &finding) || !is_about(&finding, place)) continue;
        if (finding.advice.kind == ACTION_SHOW_WARP) finding.advice.kind = ACTION_NONE;
        jotter_add(jotter, finding_note(scene, &finding, RANK_FIRST_FINDING));
    }
    if (has_data && !scene->paired && !scene_hides(scene, "result")) {
        Jotting verdict = verdict_note(scene->run);
        verdict.rank = RANK_LAST;
        jotter_add(jotter, verdict);
    }
    return jotter_fill(jotter, sheet, rows);
}

int notes_rows_at(const Scene *scene, Place place, Pane pane) {
    g_auto(Sheet) sheet = sheet_new(pane.width);
    fill_at(&sheet, scene, place, pane.height);
    return sheet_height(&sheet);
}

void notes_draw_at(const Scene *scene, Place place, Pane pane) {
    g_auto(Sheet) sheet = sheet_new(pane.width);
    bool whole = fill_at(&sheet, scene, place, pane.height) == 0;
    sheet_draw(&sheet, pane);
    if (!whole && !scene->large) offer_more(&sheet, pane, "i: why");
}

void notes_list(Sheet *sheet, const Scene *scene) {
    g_autoptr(GArray) jotter = jotter_new();
    jotter_add(jotter, verdict_note(scene->run));
    jot_findings(jotter, scene);
    jotter_fill(jotter, sheet, G_MAXINT / 2);
    add_output(sheet, scene->run);
}

static void add_ranges(Sheet *sheet, const Run *run) {
    g_autofree char *method = estimates_method(run);
    g_autoptr(GArray) bars = bars_of(run);
    sheet_say(sheet, INK_PLAIN, "%s", method);
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        g_autofree char *range = estimates_range(bar_stats(bar));
        if (range) sheet_say(sheet, INK_PLAIN, "  %s: %s", bar->title, range);
    }
}

static void add_limits(Sheet *sheet, const Run *run) {
    unsigned told = 0; // A bit for each limit.
    for (int i = 0; run->inspection && i < run->inspection->kernel_count; i++) {
        const InspectedKernel *kernel = &run->inspection->kernels[i];
        if (!estimates_explain(run, kernel)) continue;
        g_autofree char *text = estimates_limit(kernel);
        TimeLimit limit = kernel->estimate.limit;
        sheet_gap(sheet);
        sheet_add(sheet, INK_PLAIN, "  ", INK_PLAIN, text);
        if (!(told & 1U << limit))
            sheet_add(sheet, INK_DIM, "  ", INK_DIM, estimates_limit_background(limit));
        told |= 1U << limit;
    }
}

static void add_method(Sheet *sheet, const Run *run) {
    g_autofree char *source = run_source_label(run), *method = bars_method(run);
    g_autofree char *rates = bars_rates(run), *throttling = throttling_of(run);
    const char *flags = run->times.host_flags;
    sheet_say(sheet, STYLE_BOLD, "How these times were taken");
    if (run_is_estimated(run)) {
        add_ranges(sheet, run);
    } else {
        sheet_say(sheet, INK_PLAIN, "%s. Each is a median%s%s.", source, *method ? ": " : "",
                  method);
    }
    if (throttling) sheet_say(sheet, INK_WARN, "%s", throttling);
    if (*rates) sheet_say(sheet, INK_PLAIN, "%s.", rates);
    sheet_say(sheet, INK_PLAIN,
              "The stopwatch column is what a timer in your own program would read. The busy "
              "column is what the hardware did, in samples of its own, so never subtract one from "
              "the other.");
    if (!flags) return;
    sheet_say(sheet, INK_PLAIN, "The host bar is one thread running %s, built with %s.",
              run->times.host_by_kernel ? "the kernel's own source" : "the script's host code",
              flags);
}

static void add_whole(Sheet *sheet, Jotting jotting) {
    sheet_add(sheet, jotting.mark_style, jotting.mark, jotting.style, jotting.text);
    g_free(jotting.text);
}

void notes_explain(Sheet *sheet, const Scene *scene) {
    const Run *run = scene->run;
    g_autoptr(GArray) findings = findings_of(run);
    add_whole(sheet, verdict_note(run));
    add_stopwatches(sheet, run);
    add_output(sheet, run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        sheet_gap(sheet);
        add_whole(sheet, finding_note(scene, finding, RANK_FINDING));
        sheet_add(sheet, INK_DIM, "  ", INK_DIM, finding->kind->background);
    }
    add_limits(sheet, run);
    sheet_gap(sheet);
    add_method(sheet, run);
}
