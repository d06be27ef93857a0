#include "output/web/listing.h"

#include "explain/lanes/caption.h"
#include "explain/lanes/cost.h"
#include "model/inspection/source_lines.h"
#include "output/cuda.h"
#include "output/web/markup.h"

#include <math.h>
#include <string.h>

static size_t indent_of(const InspectedKernel *kernel) {
    size_t indent = G_MAXSIZE;
    for (int i = 0; i < kernel->line_count; i++) {
        const char *text = kernel->lines[i].text;
        if (text[strspn(text, " \t")]) indent = MIN(indent, strspn(text, " "));
    }
    return indent;
}

static void add_code(GString *page, const char *text, const char *calls) {
    g_string_append(page, "<td class=\"code\"><code>");
    markup_plain(page, text);
    g_string_append(page, "</code>");
    if (*calls) markup_append(page, "<span class=\"calls\">%s</span>", calls);
    g_string_append(page, "</td>");
}

static void add_mark(GString *page, const char *sign, const char *meaning) {
    markup_append(page, "<b class=\"bad counts\" title=\"%s\">%s </b>", meaning, sign);
}

static void add_kernel_line(GString *page, const Focus *focus, const KernelLine *line,
                            size_t indent, bool chosen) {
    Cost cost = cost_of(focus->kernel, line);
    double lanes = counts_active_lanes(&line->counts);
    markup_append(page, "<tr class=\"%s\"><td class=\"quiet\">", chosen ? "chosen" : "");
    if (focus_hazard_at(focus, line)) {
        add_mark(page, "✗", "hazard");
    } else if (cost_is_wasteful(cost)) {
        add_mark(page, "!", "waste");
    }
    markup_append(page, "%d</td>", line->place.line);
    add_code(page, line->text + strnlen(line->text, indent), "");
    markup_append(page,
                  "\n<td class=\"counts cost %s\">%s</td><td class=\"counts\">%s</td>"
                  "<td class=\"counts optional\">%s</td></tr>\n",
                  cost_is_wasteful(cost) ? "bad" : "", cost_text(cost).text,
                  cost.unit ? cost_number(cost.least).text : "",
                  isnan(lanes) ? "" : cost_number(lanes).text);
}

void web_kernel_source(GString *page, const Focus *focus, bool marked) {
    const InspectedKernel *kernel = focus->kernel;
    g_autofree char *provenance = caption_provenance(kernel);
    markup_append(page,
                  "<table class=\"source\"><caption><b>%s</b> <span class=\"quiet\">%s</span>"
                  "</caption>\n",
                  kernel->name, provenance);
    g_string_append(page, "<thead><tr><th>line</th><th>source</th>"
                          "<th class=\"counts\">a warp pays</th><th class=\"counts\">least</th>"
                          "<th class=\"counts optional\">lanes</th></tr></thead><tbody>\n");
    size_t indent = indent_of(kernel);
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        add_kernel_line(page, focus, line, indent, marked && line == focus->line);
    }
    g_string_append(page, "</tbody></table>\n");
}

static char *calls_at(const Run *run, Place place) {
    const Capture *capture = &run->capture;
    GString *text = g_string_new(NULL);
    for (guint i = 0; capture->present && i < capture->calls->len; i++) {
        CapturedCall call = run_shown_call(run, i);
        if (call.place.line != place.line || g_strcmp0(call.place.file, place.file) != 0) continue;
        g_string_append_printf(text, "%s%s× %s in the call", text->len ? "; " : "",
                               units_count(call.count).text, run_time_text(run, call.call_ms).text);
        if (call.busy_ms > 0)
            g_string_append_printf(text, ", GPU busy %s", run_time_text(run, call.busy_ms).text);
    }
    return g_string_free(text, false);
}

static void add_program_line(GString *page, int number, const char *text, const char *calls) {
    markup_append(page, "<tr><td class=\"quiet\">%d</td>\n", number);
    add_code(page, text, calls);
    g_string_append(page, "</tr>\n");
}

static void add_own_lines(GString *page, const Run *run) {
    g_autoptr(SourceLines) lines = source_lines_new(run->origin->kernel_source);
    for (guint number = 1; number <= lines->lines->len; number++) {
        const SourceLine *line = source_lines_get(lines, number);
        g_autofree char *text = g_strndup(line->at, (gsize)line->length);
        g_autofree char *calls = calls_at(run, line->place);
        add_program_line(page, line->place.line, text, calls);
    }
}

static void add_exported_lines(GString *page, const Run *run) {
    g_autofree char *program = g_strchomp(export_cuda(run));
    g_auto(GStrv) texts = g_strsplit(program, "\n", -1);
    for (int i = 0; texts[i]; i++) add_program_line(page, i + 1, texts[i], "");
}

void web_program(GString *page, const Run *run) {
    g_string_append(page, "<div class=\"tall\" tabindex=\"0\" role=\"group\" "
                          "aria-label=\"The program\"><table class=\"source\"><tbody>\n");
    if (run->plan->captured) {
        add_own_lines(page, run);
    } else {
        add_exported_lines(page, run);
    }
    g_string_append(page, "</tbody></table></div>\n");
}

void web_assembly(GString *page, const Run *run) {
    if (!run_has(run, PRODUCT_ASSEMBLY)) return;
    g_string_append(page, "<div class=\"columns\">\n");
    for (int i = 0; i < run->report->kernel_count; i++) {
        const Kernel *kernel = &run->report->kernels[i];
        const KernelCode *code = assembly_kernel(&run->assembly, kernel->name);
        if (!code) continue;
        g_autofree char *listing = g_strjoinv("\n", code->sass ? code->sass : code->ptx);
        markup_append(page,
                      "<figure><figcaption>%s: %s for sm_%d; %d registers, %d B shared, %d B spilt"
                      "</figcaption>\n<pre class=\"tall\" tabindex=\"0\">",
                      kernel->name, code->sass ? "SASS" : "PTX", code->arch, kernel->registers,
                      kernel->shared_bytes, kernel->spill_bytes);
        markup_plain(page, listing);
        g_string_append(page, "</pre></figure>\n");
    }
    g_string_append(page, "</div>\n");
}
