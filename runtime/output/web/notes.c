#include "output/web/notes.h"

#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/estimates.h"
#include "explain/files.h"
#include "explain/findings/findings.h"
#include "explain/intervals.h"
#include "explain/verdict.h"
#include "output/glossary.h"
#include "output/web/markup.h"

static void add_verdict(GString *page, const Run *run) {
    static const struct {
        const char *classes, *mark, *word;
    } looks[] = {
        [RESULT_OK] = {"ok", "✓", ""},
        [RESULT_UNCHECKED] = {"unchecked", "?", ""},
        [RESULT_WRONG] = {"bad", "✗", "Wrong: "},
        [RESULT_FAILED] = {"bad", "✗", "Failed: "},
        [RESULT_PENDING] = {"unchecked", "?", ""},
    };
    Result result = verdict_of(run);
    g_autofree char *reason = verdict_reason(run);
    markup_append(page, "<li class=\"result %s\" data-mark=\"%s\">%s", looks[result].classes,
                  looks[result].mark, looks[result].word);
    markup_plain(page, reason);
    g_string_append(page, "</li>\n");
}

static void add_advice(GString *page, const Run *run, const Advice *advice) {
    if (advice->kind != ACTION_FLIP) return;
    const char *flipped = settings_on(run->settings, advice->toggle) ? "off" : "on";
    if (toggles[advice->toggle].on) flipped = "over";
    markup_append(page, " Switch %s %s to %s.", toggles[advice->toggle].title, flipped,
                  advice->purpose);
}

static void add_findings(GString *page, const Run *run, const GArray *findings, bool minor,
                         NotesOptions options) {
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->minor != minor) continue;
        bool is_new = !options.told || g_hash_table_add(options.told, g_strdup(finding->text));
        // A figure that cannot be believed is marked as often as it is shown.
        if (!is_new && !finding->kind->grave) continue;
        markup_append(page,
                      "<li class=\"findings %s\" data-mark=\"!\" data-lines=\"%d %d\">"
                      "<details><summary>",
                      finding->kind->grave ? "grave" : "", finding->line, finding->other_line);
        markup_plain(page, finding->text);
        if (options.has_toggles) add_advice(page, run, &finding->advice);
        g_string_append(page, "</summary>\n");
        markup_element(page, "p", "quiet", finding->kind->background);
        g_string_append(page, "</details></li>\n");
    }
}

static void add_remark(GString *page, const char *text) {
    if (!text) return;
    g_string_append(page, "<li data-mark=\"·\">");
    markup_plain(page, text);
    g_string_append(page, "</li>\n");
}

static void add_program(GString *page, const Run *run) {
    const Capture *capture = &run->capture;
    for (guint i = 0; i < capture->stopwatches->len; i++) {
        Stopwatch watch = run_shown_stopwatch(run, i);
        g_autofree char *text = interval_summary(&watch);
        add_remark(page, text);
    }
    g_autofree char *files = files_kept(run);
    add_remark(page, files);
    if (capture->on_standin) return;
    add_remark(page,
               capture->as_written
                   ? "The bars are one run of the program as written."
                   : "The host bar is the program as written, and the others replay its calls.");
}

static void add_rates(GString *page, const Run *run) {
    g_autofree char *rates = bars_rates(run);
    g_autofree char *method = bars_method(run);
    g_string_append(page, "<p class=\"quiet\">");
    if (*rates) markup_append(page, "<span class=\"busy\">%s. </span>", rates);
    if (*method) markup_append(page, "Medians; %s.", method);
    g_autofree char *estimated = estimates_method(run);
    if (estimated) markup_plain(page, estimated);
    g_string_append(page, "</p>\n");
}

void web_notes(GString *page, const Run *run, NotesOptions options) {
    g_autofree char *comparison = comparison_summary(run);
    g_autoptr(GArray) findings = findings_of(run);
    markup_element(page, "p", "comparison", comparison);
    g_string_append(page, "<ul class=\"notes\">\n");
    add_verdict(page, run);
    add_findings(page, run, findings, false, options);
    g_autofree char *gap = estimates_gap(run), *limit = estimates_limit(estimates_main_kernel(run));
    add_remark(page, gap);
    if (limit) markup_append(page, "<li class=\"findings\" data-mark=\"·\">%s</li>\n", limit);
    if (run->capture.present) add_program(page, run);
    g_string_append(page, "</ul>\n");
    add_rates(page, run);

    g_autoptr(GString) minor = g_string_new(NULL);
    add_findings(minor, run, findings, true, options);
    if (!minor->len) return;
    g_string_append_printf(page,
                           "<details class=\"findings\"><summary>Smaller things</summary>"
                           "<ul class=\"notes\">\n%s</ul></details>\n",
                           minor->str);
}

void web_output(GString *page, const Run *run) {
    g_autofree char *printed = check_printed(&run->check);
    if (*printed && run->capture.present && run->capture.on_standin) {
        markup_element(page, "p", "",
                       "It printed this on the simulator, so no time in it is a GPU's:");
    }
    markup_element(page, "pre", "output", printed);
}

void web_terms(GString *page, const char *prose) {
    g_auto(Glossary) glossary = glossary_for(prose);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < glossary.terms->len; i++) {
        const Term *term = &g_array_index(glossary.terms, Term, i);
        if (term->used) markup_append(list, "<dt>%s</dt><dd>%s</dd>\n", term->name, term->meaning);
    }
    if (list->len) g_string_append_printf(page, "<dl>\n%s</dl>\n", list->str);
}
