#include "output/site/runs.h"

#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/findings/findings.h"
#include "explain/fit.h"
#include "explain/intervals.h"
#include "explain/verdict.h"
#include "model/inspection/source_lines.h"
#include "output/cuda.h"
#include "output/svg.h"

#include <math.h>

static json_t *bar_json(const Bar *bar) {
    const char *phase = watch_key(watch_is_kernel(bar->watch) ? WATCH_KERNEL : bar->watch);
    const char *remark = bar->caveat ? bar->caveat : "";
    if (bar->watch == WATCH_STARTUP) remark = "once a process; off the scale";
    if (isnan(bar_ms(bar))) remark = "not measured";
    return json_pack("{s:o, s:s, s:o, s:s, s:s, s:s, s:b}", "title", pool_text(bar->title), "phase",
                     phase, "ms", json_measured(bar->watch == WATCH_STARTUP ? NAN : bar_ms(bar)),
                     "stopwatch", units_time(bar->stopwatch.median_ms).text, "busy",
                     bar->busy.count ? units_time(bar->busy.median_ms).text : "", "remark", remark,
                     "doubtful", bar->caveat != NULL);
}

static json_t *finding_json(const Run *run, const Finding *finding) {
    const Advice *advice = &finding->advice;
    const char *flipped = settings_on(run->settings, advice->toggle) ? "off" : "on";
    if (toggles[advice->toggle].on) flipped = "over";
    char *text = advice->kind == ACTION_FLIP
                     ? g_strdup_printf("%s Switch %s %s to %s.", finding->text,
                                       toggles[advice->toggle].title, flipped, advice->purpose)
                     : g_strdup(finding->text);
    return json_pack("{s:o, s:s, s:b, s:b, s:[ii]}", "text", pool_taken_text(text), "background",
                     finding->kind->background, "grave", finding->kind->grave, "minor",
                     finding->minor, "lines", finding->line, finding->other_line);
}

// Takes the markup, in which svg.c has escaped every text.
static json_t *chart_json(Pool *pool, GString *markup) {
    json_t *chart = markup->len ? pool_add(pool, json_string(markup->str)) : json_null();
    g_string_free(markup, true);
    return chart;
}

static json_t *chart_of(Pool *pool, void (*draw)(GString *, const Run *), const Run *run) {
    GString *markup = g_string_new(NULL);
    draw(markup, run);
    return chart_json(pool, markup);
}

static char *calls_at(const Capture *capture, Place place) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; capture->present && i < capture->calls->len; i++) {
        const CapturedCall *call = &g_array_index(capture->calls, CapturedCall, i);
        if (call->place.line != place.line || g_strcmp0(call->place.file, place.file) != 0)
            continue;
        g_string_append_printf(text, "%s%s× %s in the call", text->len ? "; " : "",
                               units_count(call->count).text, units_time(call->call_ms).text);
        if (call->busy_ms > 0)
            g_string_append_printf(text, ", GPU busy %s", units_time(call->busy_ms).text);
    }
    return g_string_free(text, false);
}

// A line is its text. In a whole program it is [text, its number, what its calls took].
static json_t *code_json(Pool *pool, const Run *run) {
    json_t *lines = json_array();
    if (run->plan->captured) {
        g_autoptr(SourceLines) sources = source_lines_new(run->origin->kernel_source);
        for (guint number = 1; number <= sources->lines->len; number++) {
            const SourceLine *source = source_lines_get(sources, number);
            json_t *line = json_pack(
                "[oio]", pool_taken_text(g_strndup(source->at, (gsize)source->length)),
                source->place.line, pool_taken_text(calls_at(&run->capture, source->place)));
            json_array_append_new(lines, pool_add(pool, line));
        }
        return pool_add(pool, lines);
    }
    g_autofree char *program = g_strchomp(export_cuda(run));
    g_auto(GStrv) texts = g_strsplit(program, "\n", -1);
    for (char **text = texts; *text; text++)
        json_array_append_new(lines, pool_add(pool, pool_text(*text)));
    return pool_add(pool, lines);
}

json_t *runs_json(Pool *pool, const Run *run) {
    g_autoptr(GArray) bars = bars_of(run);
    g_autoptr(GArray) findings = findings_of(run);
    json_t *rows = json_array(), *found = json_array(), *stopwatches = json_array();
    for (guint i = 0; i < bars->len; i++)
        json_array_append_new(rows, bar_json(&g_array_index(bars, Bar, i)));
    for (guint i = 0; i < findings->len; i++)
        json_array_append_new(
            found, pool_add(pool, finding_json(run, &g_array_index(findings, Finding, i))));
    for (guint i = 0; run->capture.present && i < run->capture.stopwatches->len; i++) {
        char *text = interval_summary(&g_array_index(run->capture.stopwatches, Stopwatch, i));
        json_array_append_new(stopwatches, pool_taken_text(text));
    }
    json_t *json =
        json_pack("{s:o, s:o, s:o, s:s, s:s}", "bars", rows, "findings", found, "stopwatches",
                  stopwatches, "timer", run->plan->events ? "events" : "stopwatch", "result",
                  result_name(verdict_of(run)));
    json_object_set_new(json, "repeats", json_boolean(bars_route_repeats(run)));
    json_object_set_new(json, "source", pool_taken_text(run_source_label(run)));
    json_object_set_new(json, "method", pool_taken_text(bars_method(run)));
    json_object_set_new(json, "reason", pool_taken_text(verdict_reason(run)));
    json_object_set_new(json, "comparison", pool_taken_text(comparison_summary(run)));
    json_object_set_new(json, "rates", pool_taken_text(bars_rates(run)));
    json_object_set_new(json, "output",
                        pool_add(pool, pool_taken_text(check_printed(&run->check))));
    json_object_set_new(json, "timeline", chart_of(pool, svg_timeline, run));
    json_object_set_new(json, "roofline", chart_of(pool, svg_roofline, run));
    json_object_set_new(json, "code", code_json(pool, run));
    return json;
}

json_t *runs_sweep_json(Pool *pool, const Sweep *sweep) {
    json_t *points = json_array();
    int watch = sweep_is_over_size(sweep) ? WATCH_TOTAL : sweep_compared_watch(sweep);
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i);
        if (!run) continue;
        json_array_append_new(points,
                              json_pack("[os]", pool_text(choice_show(sweep_value(sweep, i)).text),
                                        units_time(run_ms(run, COLUMN_STOPWATCH, watch)).text));
    }
    if (json_array_size(points) < 2) {
        json_decref(points);
        return json_null();
    }
    GString *markup = g_string_new(NULL);
    char *words = NULL;
    svg_sweep(markup, sweep);
    if (sweep_is_over_size(sweep)) sweep_break_even(sweep, &words);
    if (!words) words = sweep_summary(sweep);
    return pool_add(pool, json_pack("{s:o, s:o, s:o, s:s}", "chart", chart_json(pool, markup),
                                    "words", pool_taken_text(words), "points", points, "bar",
                                    watch == WATCH_TOTAL ? "GPU route" : watch_key(watch)));
}

json_t *runs_assembly_json(Pool *pool, const Run *run) {
    if (!run_has(run, PRODUCT_ASSEMBLY)) return json_null();
    json_t *kernels = json_array();
    for (int i = 0; i < run->report->kernel_count; i++) {
        const Kernel *kernel = &run->report->kernels[i];
        const KernelCode *code = assembly_kernel(&run->assembly, kernel->name);
        if (!code) continue;
        char *title = g_strdup_printf("%s: %s for sm_%d; %d registers, %d B shared, %d B spilt",
                                      kernel->name, code->sass ? "SASS" : "PTX", code->arch,
                                      kernel->registers, kernel->shared_bytes, kernel->spill_bytes);
        json_t *listing = pool_taken_text(g_strjoinv("\n", code->sass ? code->sass : code->ptx));
        json_array_append_new(kernels,
                              json_pack("[oo]", pool_taken_text(title), pool_add(pool, listing)));
    }
    return pool_add(pool, kernels);
}
