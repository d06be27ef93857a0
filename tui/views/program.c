#include "views/program.h"

#include "explain/findings/findings.h"
#include "explain/intervals.h"
#include "model/inspection/source_lines.h"
#include "views/chart.h"

#include <math.h>
#include <string.h>

enum { COUNT_COLUMNS = 7, FIGURE_COLUMNS = 9, BAR_COLUMNS = 11, WIDE_COLUMNS = 96 };

// All the calls of one line. A time is NaN if none of them had one.
typedef struct {
    gint64 count, bytes;
    double call_ms, busy_ms;
    const char *error;
} LineCalls;

typedef struct {
    const Scene *scene;
    GArray *findings;
    GArray *lines, *sums; // Of ListedLine and Sum, in step.
    GStringChunk *texts;
    GArray *landmarks; // Of int: the lines that z goes round.
    int cued;
    bool timed; // Otherwise the margin has bytes in the place of times.
    int bar_columns;
    double most_ms;
} ProgramPage;

static bool is_at(const CallPlace *call, Place place) {
    return call->line == place.line && g_strcmp0(call->file, place.file) == 0;
}

static double add_known(double sum, double part) {
    if (isnan(part)) return sum;
    return isnan(sum) ? part : sum + part;
}

static LineCalls sum_at(const Run *run, const Capture *capture, Place place) {
    LineCalls sum = {.call_ms = NAN, .busy_ms = NAN};
    for (guint i = 0; capture->present && i < capture->calls->len; i++) {
        const CapturedCall *call = &g_array_index(capture->calls, CapturedCall, i);
        if (!is_at(&call->place, place)) continue;
        sum.count += call->count;
        sum.bytes += call->bytes;
        CapturedCall shown = run_shown_call(run, i);
        sum.call_ms = add_known(sum.call_ms, shown.call_ms);
        sum.busy_ms = add_known(sum.busy_ms, shown.busy_ms);
        if (!sum.error) sum.error = call->error;
    }
    return sum;
}

static void add_line(ProgramPage *page, ListedLine line, LineCalls sum) {
    line.text = g_string_chunk_insert(page->texts, line.text);
    g_array_append_val(page->lines, line);
    g_array_append_val(page->sums, sum);
    page->timed |= sum.count && !isnan(sum.call_ms);
    page->most_ms = fmax(page->most_ms, fmax(sum.call_ms, sum.busy_ms));
}

static void add_remark(ProgramPage *page, int indent, gunichar mark, Style ink, const char *text) {
    g_autofree char *indented = g_strdup_printf("%*s%s", indent, "", text);
    add_line(page, (ListedLine){0, indented, mark, ink | STYLE_BOLD, ink, .is_prose = true},
             (LineCalls){0});
}

// A bracket in the gutter spans each stopwatch.
static gunichar bracket_at(const Capture *capture, Place place) {
    gunichar bracket = 0;
    for (guint i = 0; capture->present && i < capture->stopwatches->len; i++) {
        const Stopwatch *watch = &g_array_index(capture->stopwatches, Stopwatch, i);
        bool here = g_strcmp0(watch->start.file, place.file) == 0 &&
                    g_strcmp0(watch->stop.file, place.file) == 0;
        if (is_at(&watch->start, place)) return U'┌';
        if (is_at(&watch->stop, place)) return U'└';
        if (here && watch->start.line < place.line && place.line < watch->stop.line) bracket = U'│';
    }
    return bracket;
}

static void add_remarks(ProgramPage *page, Place place, int indent) {
    const Capture *capture = &page->scene->run->capture;
    int line = (int)page->lines->len - 1;
    guint before = page->lines->len;
    for (guint i = 0; capture->present && i < capture->stopwatches->len; i++) {
        if (!is_at(&g_array_index(capture->stopwatches, Stopwatch, i).stop, place)) continue;
        Stopwatch watch = run_shown_stopwatch(page->scene->run, i);
        g_autofree char *text = interval_summary(&watch);
        add_remark(page, indent, 0, INK_ACCENT, text);
    }
    bool grave = false;
    for (guint i = 0; page->findings && i < page->findings->len; i++) {
        const Finding *finding = &g_array_index(page->findings, Finding, i);
        if (finding->minor || !is_at(&(CallPlace){NULL, finding->file, finding->line}, place))
            continue;
        add_remark(page, indent, '!', finding->kind->grave ? INK_BAD : INK_WARN, finding->text);
        grave |= finding->kind->grave;
    }
    if (page->lines->len == before) return;
    g_array_insert_val(page->landmarks, grave ? 0 : page->landmarks->len, line);
}

// While a question is open, the code stands bare.
static void add_source_line(ProgramPage *page, const SourceLine *source) {
    const Scene *scene = page->scene;
    const Capture *capture = scene->hushed ? &(Capture){0} : &scene->run->capture;
    g_autofree char *text = g_strndup(source->at, (gsize)source->length);
    if (page->cued < 0 && cue_names(scene->cue, source->place.line, text))
        page->cued = (int)page->lines->len;
    LineCalls sum = sum_at(scene->run, capture, source->place);
    ListedLine line = {source->place.line, text, bracket_at(capture, source->place), INK_ACCENT};
    add_line(page, line, sum);
    int indent = (int)strspn(text, " ");
    if (sum.error) add_remark(page, indent, U'✗', INK_BAD, sum.error);
    if (!scene->hushed) add_remarks(page, source->place, indent);
}

static void fill_page(ProgramPage *page, int width) {
    g_autoptr(SourceLines) sources = source_lines_new(page->scene->run->origin->kernel_source);
    const char *file = NULL;
    for (guint number = 1; number <= sources->lines->len; number++) {
        const SourceLine *source = source_lines_get(sources, number);
        if (sources->files->len > 1 && g_strcmp0(file, source->place.file) != 0)
            add_remark(page, 0, U'▸', INK_COPY_OUT, source->place.file);
        file = source->place.file;
        add_source_line(page, source);
    }
    page->bar_columns = page->timed && !run_is_estimated(page->scene->run) && width >= WIDE_COLUMNS
                            ? BAR_COLUMNS
                            : 0;
    int margin = 1 + page->bar_columns + COUNT_COLUMNS + (1 + page->timed) * FIGURE_COLUMNS;
    for (guint i = 0; i < page->lines->len; i++) {
        if (g_array_index(page->sums, LineCalls, i).count)
            g_array_index(page->lines, ListedLine, i).margin_columns = margin;
    }
}

static void draw_margin(int line, Pane row, const void *data) {
    const ProgramPage *page = data;
    const LineCalls *sum = &g_array_index(page->sums, LineCalls, line);
    if (!sum->count) return;
    int end = row.width - 1 - page->bar_columns;
    double ms = fmax(sum->call_ms, sum->busy_ms);
    if (page->bar_columns && ms > 0) {
        chart_bar(pane_part(row, end + 1, 0, row.width, 1), ms / page->most_ms,
                  sum->busy_ms > sum->call_ms ? INK_KERNEL : INK_HOST);
    }
    if (page->timed) {
        if (sum->busy_ms > 0)
            pane_right(row, end, 0, INK_KERNEL, run_time_text(page->scene->run, sum->busy_ms).text);
        end -= FIGURE_COLUMNS;
        pane_right(row, end, 0, INK_HOST, run_time_text(page->scene->run, sum->call_ms).text);
    } else if (sum->bytes) {
        pane_right(row, end, 0, INK_PLAIN, units_bytes((double)sum->bytes).text);
    }
    pane_right(row, end - FIGURE_COLUMNS, 0, INK_DIM, units_brief((double)sum->count).text);
}

static void draw_heading(const ProgramPage *page, Pane row) {
    if (page->scene->hushed || !page->scene->run->capture.present) return;
    int end = row.width - 2 - page->bar_columns;
    pane_right(row, end, 0, INK_DIM, page->timed ? "GPU busy" : "bytes");
    if (page->timed) pane_right(row, end -= FIGURE_COLUMNS, 0, INK_DIM, "in call");
    pane_right(row, end - FIGURE_COLUMNS, 0, INK_DIM, "calls");
    const char *timed =
        run_is_estimated(page->scene->run) ? "an estimate, as written" : "one run, as written";
    pane_text(row, 0, 0, INK_DIM, page->timed ? timed : "counted, not timed");
}

// It opens on the step's line, or on what is wrong, or else on the first call.
static int opening_line(ProgramPage *page) {
    if (page->cued >= 0) g_array_prepend_val(page->landmarks, page->cued);
    int first_call = 0;
    while (first_call < (int)page->sums->len &&
           !g_array_index(page->sums, LineCalls, first_call).count)
        first_call++;
    if (first_call == (int)page->sums->len) first_call = 0;
    g_array_append_val(page->landmarks, first_call);
    return g_array_index(page->landmarks, int, (guint)page->scene->zoom % page->landmarks->len);
}

void view_program(Scene *scene, Pane pane) {
    const Run *run = scene->run;
    bool has_findings = run_has_data(run) && !scene_hides(scene, "findings");
    g_autoptr(GArray) findings = has_findings ? findings_of(run) : NULL;
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(ListedLine));
    g_autoptr(GArray) sums = g_array_new(false, false, sizeof(LineCalls));
    g_autoptr(GArray) landmarks = g_array_new(false, false, sizeof(int));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    ProgramPage page = {scene, findings, lines, sums, texts, landmarks, .cued = -1};
    fill_page(&page, pane.width);
    draw_heading(&page, pane_take_top(&pane, 1));
    Listing listing = {(const ListedLine *)(void *)lines->data,
                       (int)lines->len,
                       page.cued,
                       draw_margin,
                       &page,
                       MAX(scene->cue.lines - 1, 0)};
    // Until the run has ended, the place to open at may still change.
    int scroll = scene->scroll;
    if (scroll == SCROLL_UNSET)
        scroll = listing_row(&listing, pane.width, opening_line(&page)) - pane.height / 3;
    listing_draw(&listing, pane, &scroll);
    if (run->done || scene->scroll != SCROLL_UNSET) scene->scroll = scroll;
}
