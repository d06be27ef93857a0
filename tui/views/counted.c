#include "views/counted.h"

#include "explain/findings/findings.h"
#include "explain/lanes/cost.h"
#include "explain/words.h"
#include "views/notes.h"

#include "explain/estimates.h"
#include <string.h>

// Prose wraps at a terminal's usual width, and source runs on so that none of it is lost.
enum { PROSE_COLUMNS = 80, MOST_COLUMNS = 400 };
// Where each column of the margin ends.
enum {
    LINE_END = 6,
    INSTRUCTIONS_END = 15,
    LANES_END = 21,
    COST_END = 36,
    LEAST_END = 42,
    SHARE_END = 48
};

static void append_sheet(GString *page, const Sheet *sheet, bool ascii) {
    g_autoptr(Canvas) canvas = canvas_new(PROSE_COLUMNS, sheet_height(sheet) + 1);
    sheet_draw(sheet, canvas_pane(canvas));
    g_autofree char *text = canvas_text(canvas, ascii);
    g_string_append(page, text);
}

static bool is_named(const GArray *findings, Place place) {
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool at_line = finding->line == place.line || finding->other_line == place.line;
        if (at_line && g_strcmp0(finding->file, place.file) == 0) return true;
    }
    return false;
}

static size_t common_indent(const InspectedKernel *kernel) {
    size_t least = MOST_COLUMNS;
    for (int i = 0; i < kernel->line_count; i++) {
        const char *text = kernel->lines[i].text;
        size_t indent = strspn(text, " \t");
        if (text[indent]) least = MIN(least, indent);
    }
    return least;
}

static Figure in_margin(gint64 count) {
    static const char prefixes[] = "MGTPE";
    if (count < 1000000) return units_count(count);
    double scaled = (double)count / 1e6;
    const char *prefix = prefixes;
    for (; scaled >= 1000 && prefix[1]; prefix++) scaled /= 1000;
    Figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%.8s%c", units_number(scaled).text, *prefix);
    return figure;
}

static void draw_margin(Pane pane, int y, const InspectedKernel *kernel, const KernelLine *line) {
    g_autofree char *number = g_strdup_printf("%d", line->place.line);
    pane_right(pane, LINE_END, y, INK_PLAIN, number);
    if (line->counts.instructions == 0) return;
    Cost cost = cost_of(kernel, line);
    pane_right(pane, INSTRUCTIONS_END, y, INK_PLAIN, in_margin(line->counts.instructions).text);
    pane_right(pane, LANES_END, y, INK_PLAIN, cost_number(counts_active_lanes(&line->counts)).text);
    pane_right(pane, COST_END, y, INK_PLAIN, cost_text(cost).text);
    if (cost.unit != UNIT_NONE)
        pane_right(pane, LEAST_END, y, INK_PLAIN, cost_number(cost.least).text);
    if (line->share >= 0.005)
        pane_print(pane, LEAST_END + 2, y, INK_PLAIN, "%3.0f%%", 100 * line->share);
}

static void append_listing(GString *page, const InspectedKernel *kernel, const GArray *findings,
                           bool ascii) {
    g_autoptr(Canvas) canvas = canvas_new(MOST_COLUMNS, 2 * kernel->line_count + 2);
    Pane pane = canvas_pane(canvas);
    size_t indent = common_indent(kernel);
    pane_right(pane, LINE_END, 0, INK_PLAIN, "line");
    pane_right(pane, INSTRUCTIONS_END, 0, INK_PLAIN, "instr.");
    pane_right(pane, LANES_END, 0, INK_PLAIN, "lanes");
    pane_right(pane, COST_END, 0, INK_PLAIN, "a warp pays");
    pane_right(pane, LEAST_END, 0, INK_PLAIN, "least");
    if (kernel->estimate.is_known) pane_right(pane, SHARE_END, 0, INK_PLAIN, "≈time");
    int source_x = (kernel->estimate.is_known ? SHARE_END : LEAST_END) + 2;
    for (int i = 0, y = 0; i < kernel->line_count; i++, y++) {
        const KernelLine *line = &kernel->lines[i];
        if (i == 0 || !g_str_equal(line->place.file, line[-1].place.file)) {
            g_autofree char *file = g_path_get_basename(line->place.file);
            pane_text(pane, source_x, y++, INK_PLAIN, file);
        } else if (line->place.line != line[-1].place.line + 1) {
            y++;
        }
        if (is_named(findings, line->place)) pane_text(pane, 0, y, INK_PLAIN, "!");
        draw_margin(pane, y, kernel, line);
        pane_text(pane, source_x, y, INK_PLAIN, line->text + MIN(indent, strlen(line->text)));
    }
    g_autofree char *text = canvas_text(canvas, ascii);
    g_string_append(page, text);
}

static void append_traffic(GString *text, const char *title, const char *unit, Traffic load,
                           Traffic store) {
    if (load.requests == 0 && store.requests == 0) return;
    g_string_append_printf(text, " %s: %s %s, where the least is %s.", title,
                           units_count(load.cost + store.cost).text, unit,
                           units_count(load.least + store.least).text);
}

static void add_summary(Sheet *sheet, const InspectedKernel *kernel) {
    const Counts *counts = &kernel->counts;
    g_autofree char *blocks = words_amount(kernel->blocks, "block");
    g_autofree char *sampling = words_sampling(kernel);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s", kernel->name, sampling ? sampling : blocks);
    if (kernel->launches > 1)
        g_string_append_printf(text, " in %s launches", units_count(kernel->launches).text);
    g_string_append_printf(text, "; %s warp instructions.", units_count(counts->instructions).text);
    append_traffic(text, "Global memory", "sectors", counts->global_load, counts->global_store);
    append_traffic(text, "Shared", "wavefronts", counts->shared_load, counts->shared_store);
    append_traffic(text, "Local", "sectors", counts->local_load, counts->local_store);
    sheet_say(sheet, INK_PLAIN, "%s", text->str);
}

static void add_estimate(Sheet *sheet, const Run *run, const InspectedKernel *kernel) {
    const TimeEstimate *time = &kernel->estimate;
    if (*time->declined) sheet_say(sheet, INK_PLAIN, "It has no estimate: %s.", time->declined);
    if (!time->is_known) return;
    Stats busy = {time->busy_ms, time->low_ms, time->high_ms, 1, .estimated = true};
    g_autofree char *range = estimates_range(busy), *limit = estimates_limit(kernel);
    sheet_say(sheet, INK_PLAIN, "Estimate for the %s: busy %s (%s). %s",
              run->inspection->estimate.card, stats_text(busy).text, range, limit);
}

char *counted_page(const Run *run, bool ascii) {
    GString *page = g_string_new(NULL);
    g_autoptr(GArray) findings = findings_of(run);
    g_auto(Sheet) heading = sheet_new(PROSE_COLUMNS);
    sheet_say(&heading, INK_PLAIN, "%s · counted by the simulator, not timed", run->origin->title);
    append_sheet(page, &heading, ascii);
    for (int i = 0; i < run->inspection->kernel_count; i++) {
        g_auto(Sheet) summary = sheet_new(PROSE_COLUMNS);
        add_summary(&summary, &run->inspection->kernels[i]);
        add_estimate(&summary, run, &run->inspection->kernels[i]);
        append_sheet(g_string_append_c(page, '\n'), &summary, ascii);
        append_listing(g_string_append_c(page, '\n'), &run->inspection->kernels[i], findings,
                       ascii);
    }
    g_auto(Sheet) notes = sheet_new(PROSE_COLUMNS);
    notes_list(&notes, &(Scene){.run = run, .still = true});
    append_sheet(g_string_append_c(page, '\n'), &notes, ascii);
    return g_string_free(page, false);
}
