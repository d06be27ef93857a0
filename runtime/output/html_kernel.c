#include "output/html_kernel.h"

#include "explain/lanes/caption.h"
#include "explain/lanes/cost.h"
#include "explain/lanes/shapes.h"
#include "explain/lanes/table.h"
#include "output/markup.h"
#include "output/svg_lanes.h"

#include <math.h>
#include <string.h>

static void add_cell(GString *page, const char *classes, const char *text) {
    if (*text) markup_element(page, "td", classes, text);
    if (!*text) g_string_append(page, "<td></td>");
}

static size_t indent_of(const InspectedKernel *kernel) {
    size_t indent = G_MAXSIZE;
    for (int i = 0; i < kernel->line_count; i++) {
        const char *text = kernel->lines[i].text;
        if (text[strspn(text, " \t")]) indent = MIN(indent, strspn(text, " "));
    }
    return indent;
}

void html_kernel_source(GString *page, const Focus *focus, bool marked) {
    const InspectedKernel *kernel = focus->kernel;
    g_autofree char *provenance = caption_provenance(kernel);
    markup_append(page,
                  "<table class=\"source\">\n<tr><th></th><th>%s: %s</th>"
                  "<th>a warp pays</th><th>least</th><th>lanes</th></tr>\n",
                  kernel->name, provenance);
    size_t indent = indent_of(kernel);
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        Cost cost = cost_of(kernel, line);
        double lanes = counts_active_lanes(&line->counts);
        markup_append(page, "<tr class=\"%s\">", marked && line == focus->line ? "chosen" : "");
        add_cell(page, focus_hazard_at(focus, line) ? "bad" : "",
                 units_count(line->place.line).text);
        add_cell(page, "code", line->text + strnlen(line->text, indent));
        add_cell(page, cost_is_wasteful(cost) ? "bad" : "", cost_text(cost).text);
        add_cell(page, "", cost.unit ? cost_number(cost.least).text : "");
        add_cell(page, "", isnan(lanes) ? "" : cost_number(lanes).text);
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table>\n");
}

static void add_elements(GString *page, const Focus *focus) {
    enum { MOST_COLUMNS = 11 };
    g_autofree Table *table = g_new(Table, 1);
    table_fill(table, focus, focus->at[AXIS_WARP]);
    guint32 shown = table_choose(table, MOST_COLUMNS);
    g_string_append(page, "<table class=\"elements\">\n");
    for (TableRow row = 0; row < TABLE_ROWS; row++) {
        if (!*table->titles[row].text) continue;
        markup_append(page, "<tr><th>%s</th>", table->titles[row].text);
        for (int lane = 0; lane < table->columns; lane++) {
            if (!shapes_has_lane(shown, lane)) continue;
            if (lane && !shapes_has_lane(shown, lane - 1)) add_cell(page, "", "⋯");
            bool lit = row == TABLE_ELEMENT && shapes_has_lane(table->active, lane);
            const char *classes = shapes_has_lane(table->outside, lane) ? "wasted" : "used";
            add_cell(page, lit ? classes : "", table->cells[row][lane].text);
        }
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table>\n");
}

void html_kernel_picture(GString *page, const Focus *focus) {
    bool tabulates = focus_is_on_index(focus) && focus->kernel->warp_count;
    Focus elements = focus_on_elements(focus);
    g_autofree char *caption = tabulates ? caption_of_elements(&elements) : caption_of(focus);
    g_autofree char *placed = g_strdup_printf("Line %d. %s", focus->line->place.line, caption);
    g_string_append(page, "<figure>\n");
    markup_element(page, "figcaption", "", placed);
    if (tabulates) {
        add_elements(page, &elements);
    } else if (focus->hazard) {
        svg_hazard(page, focus);
    } else {
        svg_lanes(page, focus);
    }
    g_string_append(page, "</figure>\n");
}
