#include "output/html.h"

#include "base/text.h"
#include "config.h"
#include "explain/lanes/cost.h"
#include "output/cuda.h"
#include "output/keyless.h"
#include "output/web/bars.h"
#include "output/web/lanes.h"
#include "output/web/listing.h"
#include "output/web/markup.h"
#include "output/web/notes.h"
#include "output/web/svg.h"
#include "output/web/sweep.h"

// A row of the summary.
typedef struct {
    char *title;
    int steps, predictions, right;
} Chapter;

struct Html {
    GString *body;
    GArray *chapters;
    GString *prose;    // All of it, for the terms that it uses.
    GHashTable *shown; // Markup and findings that this experiment has had, and needs no more.
};

static void chapter_clear(void *chapter) {
    g_free(((Chapter *)chapter)->title);
}

Html *html_new(void) {
    Html *html = g_new(Html, 1);
    *html = (Html){
        .body = g_string_new(NULL),
        .chapters = g_array_new(false, false, sizeof(Chapter)),
        .prose = g_string_new(NULL),
        .shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_array_set_clear_func(html->chapters, chapter_clear);
    return html;
}

static Chapter *last_chapter(const Html *html) {
    return &g_array_index(html->chapters, Chapter, html->chapters->len - 1);
}

static void add_summary(GString *page, const GArray *chapters) {
    if (chapters->len < 2) return;
    g_string_append(page, "<table class=\"summary\">\n"
                          "<tr><th>Lesson</th><th>Steps</th><th>Predictions right</th></tr>\n");
    for (guint i = 0; i < chapters->len; i++) {
        const Chapter *chapter = &g_array_index(chapters, Chapter, i);
        g_autofree char *score = g_strdup_printf("%d of %d", chapter->right, chapter->predictions);
        markup_append(page, "<tr><td>%s</td><td>%d</td><td>%s</td></tr>\n", chapter->title,
                      chapter->steps, chapter->predictions ? score : "none made");
    }
    g_string_append(page, "</table>\n");
}

static void add_terms(GString *page, const char *prose) {
    g_autoptr(GString) list = g_string_new(NULL);
    web_terms(list, prose);
    if (list->len) g_string_append_printf(page, "<h2>Terms</h2>\n%s", list->str);
}

static void html_free(Html *html) {
    g_string_free(html->body, true);
    g_string_free(html->prose, true);
    g_array_unref(html->chapters);
    g_hash_table_unref(html->shown);
    g_free(html);
}

char *html_finish(Html *html) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    GString *page = g_string_new(text_asset("output/text/report.html.in"));
    g_string_replace(page, "@STYLE@", text_asset("output/text/report.css"), 1);
    g_string_replace(page, "@DATE@", date, 1);
    g_string_replace(page, "@VERSION@", WW_VERSION, 1);
    add_summary(page, html->chapters);
    g_string_append(page, html->body->str);
    add_terms(page, html->prose->str);
    html_free(html);
    return g_string_free(g_string_append(page, "</body>\n</html>\n"), false);
}

void html_add_title(Html *html, const Experiment *experiment) {
    Chapter chapter = {text_printable(experiment->origin->title, false)};
    g_array_append_val(html->chapters, chapter);
    markup_element(html->body, "h2", "", chapter.title);
    g_hash_table_remove_all(html->shown);
}

// Adds the markup unless this experiment has had the same, and empties it.
static void add_once(Html *html, GString *markup) {
    if (g_hash_table_add(html->shown, g_strdup(markup->str)))
        g_string_append(html->body, markup->str);
    g_string_truncate(markup, 0);
}

static void add_prose(Html *html, const char *text) {
    g_autofree char *plain = keyless_text(text, "");
    markup_element(html->body, "p", "", plain);
    g_string_append_c(g_string_append(html->prose, plain), ' ');
}

static void add_measurement(Html *html, const Run *run, bool timeline) {
    g_autofree char *settings = settings_describe(run->settings, NULL);
    g_autofree char *source = run_source_label(run);
    g_autofree char *origin = g_strdup_printf("Times from: %s. Settings: %s.", source, settings);
    web_output(html->body, run);
    g_string_append(html->body, "<figure>\n");
    web_bars(html->body, run);
    if (timeline) svg_timeline(html->body, run);
    svg_roofline(html->body, run);
    markup_element(html->body, "figcaption", "quiet", origin);
    g_string_append(html->body, "</figure>\n");
    web_notes(html->body, run, (NotesOptions){.told = html->shown});
}

static void add_picture(GString *markup, const Focus *focus) {
    enum { MOST_COLUMNS = 11 }; // That fit on paper.
    if (focus_is_on_index(focus) && focus->kernel->warp_count) {
        Focus elements = focus_on_elements(focus);
        web_elements(markup, &elements, elements.at[AXIS_WARP], MOST_COLUMNS);
    } else {
        web_lanes(markup, focus);
    }
}

// The lanes are drawn where a step speaks of them, and where they are a reason for what it shows.
static void add_kernels(Html *html, const Run *run, Cue cue, bool lanes) {
    g_autoptr(GString) markup = g_string_new(NULL);
    const Inspection *inspection = run->inspection;
    Focus telling = focus_of(inspection, (Aim){0}, cue);
    if (!telling.line) {
        g_autofree char *kernel = export_kernel(run);
        markup_element(markup, "pre", "", kernel);
        add_once(html, markup);
        return;
    }
    for (int i = 0; i < inspection->kernel_count; i++) {
        Focus focus = focus_of(inspection, (Aim){.along[AXIS_KERNEL] = i + 1}, cue);
        if (!focus.line) continue;
        bool reason = focus.hazard || cost_is_wasteful(cost_of(focus.kernel, focus.line));
        bool meant = focus.kernel == telling.kernel && (lanes || cue_is_set(cue));
        web_kernel_source(markup, &focus, reason || meant);
        add_once(html, markup);
        if (reason || (meant && lanes)) add_picture(markup, &focus);
        add_once(html, markup);
    }
}

static void add_prediction(Html *html, const Evidence *evidence, int choice) {
    const Step *step = evidence->step;
    int count = (int)g_strv_length(step->choices), answer = claim_answer(evidence, NULL);
    if (choice < 0 || choice > count) choice = 0;
    g_autoptr(GString) outcome = g_string_new("No prediction was made.");
    if (choice) g_string_printf(outcome, "Predicted: %s.", step->choices[choice - 1]);
    g_string_append_printf(outcome, " Measured: %s.",
                           answer ? step->choices[answer - 1] : "not decided");
    if (choice && answer) {
        g_string_append(outcome, choice == answer ? " ✓ Right." : " ✗ Not this time.");
        last_chapter(html)->predictions++;
        last_chapter(html)->right += choice == answer;
    }
    g_string_append(html->body, "<div class=\"prediction\">\n");
    markup_element(html->body, "p", "question", step->question);
    g_string_append(html->body, "<ol>\n");
    for (int i = 0; i < count; i++)
        markup_element(html->body, "li", i + 1 == answer ? "answer" : "", step->choices[i]);
    g_string_append(html->body, "</ol>\n");
    markup_element(html->body, "p", "", outcome->str);
    g_string_append(html->body, "</div>\n");
}

// A step with a question has its set-up first, then the question, then what was revealed.
static void add_words(Html *html, const Evidence *evidence, int choice) {
    const Step *step = evidence->step;
    g_autofree char *set_up = claim_fill(evidence, step->prompt),
                    *text = claim_text(evidence, NULL);
    add_prose(html, set_up);
    if (step->question) add_prediction(html, evidence, choice);
    if (!g_str_equal(text, set_up)) add_prose(html, text);
    g_autofree char *why = NULL;
    ClaimState state = claim_test(evidence, &why);
    g_autofree char *caution = g_strconcat("The text above is not confirmed: ", why, NULL);
    if (why) markup_element(html->body, "p", state == CLAIM_SKIPPED ? "quiet" : "bad", caution);
}

static void add_sweep(Html *html, const Sweep *sweep) {
    g_autoptr(GString) markup = g_string_new(NULL);
    web_sweep(markup, sweep);
    add_once(html, markup);
}

void html_add_step(Html *html, const Evidence *evidence, int choice) {
    const Step *step = evidence->step;
    const Experiment *experiment = evidence->experiment;
    bool first = last_chapter(html)->steps++ == 0;
    g_string_append(html->body, "<section>\n");
    if (experiment->step_count > 1)
        markup_append(html->body, "<h3>Step %d</h3>\n", (int)(step - experiment->steps) + 1);
    add_words(html, evidence, choice);
    if (evidence->sweep) add_sweep(html, evidence->sweep);
    add_measurement(html, evidence->run, first || g_str_equal(step->view, "timeline"));
    add_kernels(html, evidence->run, step->cue, g_str_equal(step->view, "warp"));
    g_string_append(html->body, "</section>\n");
}

void html_add_run(Html *html, const Run *run, const char *heading) {
    g_string_append(html->body, "<section>\n");
    markup_element(html->body, "h3", "", heading);
    add_measurement(html, run, true);
    add_kernels(html, run, (Cue){0}, false);
    g_string_append(html->body, "</section>\n");
}

void html_add_gap(Html *html, const char *heading, const char *why) {
    markup_element(html->body, "h3", "", heading);
    markup_element(html->body, "p", "bad", why);
}

char *html_embed(const Run *run) {
    Html *html = html_new();
    html_add_run(html, run, "");
    // Nested under one class, the report's rules leave the page around it alone.
    g_autoptr(GString) style = g_string_new(text_asset("output/text/report.css"));
    g_string_replace(style, "body {", "& {", 0);
    char *markup = g_strdup_printf(
        "<div class=\"warpwatch\">\n<style>.warpwatch {\n%s& { margin: 0; }\n}</style>\n%s</div>\n",
        style->str, html->body->str);
    html_free(html);
    return markup;
}
