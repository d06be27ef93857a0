#include "explain/result.h"

#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/findings/findings.h"
#include "explain/fit.h"
#include "explain/result_program.h"
#include "explain/verdict.h"
#include "explain/words.h"
#include "model/plan/waits.h"

#include "explain/estimate_json.h"
#include <math.h>

static json_t *phase_json(const Run *run, int watch) {
    Bar bar = bars_measured(run, watch);
    json_t *phase = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:i, s:i, s:b, s:o, s:o}", "stopwatch_ms",
        json_measured(bar.stopwatch.median_ms), "busy_ms", json_measured(bar.busy.median_ms),
        "low_ms", json_measured(bar.stopwatch.low_ms), "high_ms",
        json_measured(bar.stopwatch.high_ms), "spread", json_measured(stats_spread(bar.stopwatch)),
        "samples", bar.stopwatch.count, "busy_samples", bar.busy.count, "waited",
        !plan_unwaited(run->plan, watch), "gb_per_s", json_measured(bar.gb_per_s), "gflop_per_s",
        json_measured(bar.gflop_per_s));
    for (int part = WATCH_DRIVER; watch == WATCH_STARTUP && part <= WATCH_LOAD; part++) {
        g_autofree char *key = g_strconcat(watch_key(part), "_ms", NULL);
        json_object_set_new(phase, key, json_measured(run_ms(run, COLUMN_STOPWATCH, part)));
    }
    return phase;
}

json_t *result_heading(const Run *run) {
    const Device *device = &run->device;
    json_t *facts = json_pack("{s:o}", "name", json_from_bytes(device->name, -1));
    const struct {
        const char *key;
        double value;
    } figures[] = {{"arch", device->arch},
                   {"multiprocessors", device->sms},
                   {"threads", (double)device->sms * device->threads_per_sm},
                   {"l2_bytes", device->l2_bytes}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_object_set_new(facts, figures[i].key,
                            device->sms ? json_integer((json_int_t)figures[i].value) : json_null());
    }
    json_object_set_new(facts, "memory_gb_per_s", json_measured(device_memory_gbs(device)));
    json_object_set_new(facts, "gflop_per_s", json_measured(device_gflops(device)));
    json_object_set_new(facts, "bus_gb_per_s", json_measured(bars_bus_gbs(run)));
    return json_pack("{s:i, s:s, s:o, s:s*}", "format", RESULT_FORMAT, "source",
                     source_name(run->source), "device", facts, "recorded",
                     run->source == SOURCE_RECORDING ? run->date : NULL);
}

static void add_phases(const Run *run, json_t *result) {
    json_t *phases = json_member(result, "phases", json_object);
    if (!(run->goal & 1U << PRODUCT_TIMES)) return;
    for (int watch = 0; watch < plan_watch_count(run->plan); watch++) {
        if (watch > WATCH_STARTUP && watch < WATCH_LABEL) continue;
        if (!bars_has(run, watch)) continue;
        json_object_set_new(
            watch < WATCH_LABEL ? phases : json_member(result, "labels", json_object),
            watch < WATCH_LABEL ? watch_key(watch) : plan_watch_title(run->plan, watch),
            phase_json(run, watch));
    }
    for (int watch = WATCH_ALLOCATION; watch < WATCH_COUNT; watch++) {
        if (bars_has(run, watch))
            json_object_set_new(phases, watch_key(watch), phase_json(run, watch));
    }
    json_t *host = json_object_get(phases, "host");
    json_object_set_new(host, "code", json_string(run->times.host_by_kernel ? "kernel" : "host"));
    json_object_set_new(host, "flags",
                        json_string(run->times.host_flags ? run->times.host_flags : ""));
}

static json_t *findings_json(const Run *run) {
    json_t *list = json_array();
    g_autoptr(GArray) findings = findings_of(run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        g_autofree char *text = finding_sentence(run, finding);
        json_t *json = json_pack("{s:s}", "id", finding->kind->id);
        json_put_text(json, "text", text);
        json_put_text(json, "file", finding->file);
        json_put_whole(json, "line", finding->line);
        json_put_whole(json, "other_line", finding->other_line);
        if (finding->saving != SAVING_GUESSED) {
            json_object_set_new(json, "saves_ms", json_measured(finding->saves_ms));
            json_put_flag(json, "saves_estimated", finding->saving == SAVING_ESTIMATED);
        }
        json_put_flag(json, "minor", finding->minor);
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *lines_json(const InspectedKernel *kernel) {
    json_t *lines = json_array();
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        if (line->counts.instructions == 0) continue;
        json_array_append_new(
            lines,
            json_pack("{s:o, s:i, s:o, s:o*}", "file", json_from_bytes(line->place.file, -1),
                      "line", line->place.line, "counts", counts_to_json(&line->counts), "share",
                      kernel->estimate.is_known ? json_measured(line->share) : NULL));
    }
    return lines;
}

static json_t *estimate_json(const TimeEstimate *estimate) {
    if (*estimate->declined)
        return json_pack("{s:o}", "declined", json_from_bytes(estimate->declined, -1));
    if (!estimate->is_known) return NULL;
    return json_pack("{s:o, s:o, s:o, s:s, s:I, s:I, s:i, s:o}",         //
                     "busy_ms", json_measured(estimate->busy_ms),        //
                     "low_ms", json_measured(estimate->low_ms),          //
                     "high_ms", json_measured(estimate->high_ms),        //
                     "limit", limit_name(estimate->limit),               //
                     "dram_bytes", (json_int_t)estimate->dram_bytes,     //
                     "instructions", (json_int_t)estimate->instructions, //
                     "resident_blocks", estimate->resident_blocks,       //
                     "waves", json_measured(estimate->waves));
}

static void add_counts(json_t *json, const InspectedKernel *kernel) {
    g_autofree char *sampling = words_sampling(kernel);
    json_object_update_new(json,
                           json_pack("{s:I, s:I, s:I, s:I, s:s*, s:o, s:o}",                 //
                                     "launches", (json_int_t)kernel->launches,               //
                                     "blocks", (json_int_t)kernel->blocks,                   //
                                     "blocks_run", (json_int_t)kernel->blocks_run,           //
                                     "blocks_searched", (json_int_t)kernel->blocks_searched, //
                                     "sampling", sampling,                                   //
                                     "counts", counts_to_json(&kernel->counts),              //
                                     "lines", lines_json(kernel)));
    json_object_set_new(json, "estimate", estimate_json(&kernel->estimate));
}

static json_t *kernels_json(const Run *run) {
    json_t *kernels = json_object();
    for (int i = 0; i < run->report->kernel_count; i++) {
        const Kernel *kernel = &run->report->kernels[i];
        json_object_set_new(kernels, kernel->name,
                            json_pack("{s:i, s:i, s:i}", "registers", kernel->registers,
                                      "shared_bytes", kernel->shared_bytes, "spill_bytes",
                                      kernel->spill_bytes));
    }
    for (int i = 0; run->inspection && i < run->inspection->kernel_count; i++) {
        const InspectedKernel *kernel = &run->inspection->kernels[i];
        add_counts(json_member(kernels, kernel->name, json_object), kernel);
    }
    return kernels;
}

static json_t *busy_by(const Run *run) {
    if (run->source == SOURCE_CPU || (run->plan->captured && run->times.untraced))
        return json_null();
    return json_string(run->times.untraced ? "events" : "cupti");
}

json_t *result_json(const Run *run) {
    json_t *result = result_heading(run);
    g_autofree char *reason = verdict_reason(run), *summary = comparison_summary(run);
    g_autofree char *output = check_printed(&run->check);
    json_object_set_new(result, "settings", settings_to_json(run->settings, NULL));
    json_put_text(result, "result", result_name(verdict_of(run)));
    json_put_text(result, "reason", reason);
    json_object_set_new(result, "mismatches", json_integer(verdict_mismatches(run)));
    add_phases(run, result);
    json_put_text(result, "summary", summary);
    json_object_set_new(result, "findings", findings_json(run));
    json_object_set_new(result, "kernels", kernels_json(run));
    if (run->inspection) {
        Counts counts = inspection_counts(run->inspection);
        json_object_set_new(result, "counts", counts_to_json(&counts));
        json_object_set_new(result, "sampled",
                            json_boolean(inspection_counts_sampled(run->inspection)));
    }
    json_object_set_new(result, "estimate", estimate_of_run_json(run));
    json_object_set_new(result, "busy_by", busy_by(run));
    json_put_text(result, "compiler", run->report->by_nvcc ? "nvcc" : "nvrtc");
    json_object_set_new(result, "disturbed", json_boolean(run->times.others > 0));
    json_put_text(result, "output", output);
    if (run->capture.present) json_object_set_new(result, "program", program_json(&run->capture));
    return result;
}

// So that a script may write m.kernel for m.phases.kernel.
static void lift_bars(json_t *result) {
    json_object_update(result, json_object_get(result, "phases"));
    // A label may take the place of a member that claims have no use for, such as "output" or
    // "compiler".
    const char *label;
    json_t *phase;
    json_object_foreach (json_object_get(result, "labels"), label, phase) {
        // Scripts had labels with these two names before results had such members.
        bool is_free = !json_is_object(json_object_get(result, label)) ||
                       g_str_equal(label, "counts") || g_str_equal(label, "estimate");
        if (is_free && !g_str_equal(label, "result")) json_object_set(result, label, phase);
    }
}

json_t *result_for_script(const Run *run) {
    json_t *result = result_json(run), *found = json_object(), *finding;
    size_t index;
    json_array_foreach (json_object_get(result, "findings"), index, finding)
        json_object_set_new(found, json_text(finding, "id"), json_true());
    json_object_set_new(result, "found", found);
    lift_bars(json_object_get(result, "estimate"));
    lift_bars(result);
    return result;
}

static void add_model(const Sweep *sweep, json_t *result) {
    json_t *fits = json_member(result, "fit", json_object);
    for (int watch = WATCH_HOST; watch <= WATCH_TOTAL; watch++) {
        Fit fit = sweep_fit(sweep, watch);
        json_object_set_new(fits, watch_key(watch),
                            isnan(fit.each_ms)
                                ? json_null()
                                : json_pack("{s:o, s:o}", "fixed_ms", json_measured(fit.fixed_ms),
                                            "per_element_ms", json_measured(fit.each_ms)));
    }
    SizeRange range = sweep_deciding_sizes(sweep);
    json_object_set_new(result, "fit_sizes",
                        json_pack("[II]", (json_int_t)range.least, (json_int_t)range.most));
    g_autofree char *reason = NULL;
    double size = sweep_break_even(sweep, &reason);
    json_object_set_new(result, "break_even",
                        isnan(size) ? json_null() : json_integer((json_int_t)size));
    json_object_set_new(result, "break_even_reason", json_string(reason));
}

// What rests on estimates moves to a member of its own, and only the host's line stays.
static void add_estimated_model(const Sweep *sweep, json_t *result) {
    json_t *estimate = json_object_get(result, "estimate");
    add_model(sweep, estimate);
    json_t *fits = json_member(result, "fit", json_object),
           *lines = json_object_get(estimate, "fit");
    json_object_set(fits, "host", json_object_get(lines, "host"));
    json_object_del(lines, "host");
    for (int watch = WATCH_COPY_IN; watch <= WATCH_TOTAL; watch++)
        json_object_set_new(fits, watch_key(watch), json_null());
    json_object_set(result, "fit_sizes", json_object_get(estimate, "fit_sizes"));
    json_object_set_new(result, "break_even", json_null());
    json_put_text(result, "break_even_reason",
                  "No break-even size: it needs a GPU's measured times.");
}

json_t *sweep_json(const Sweep *sweep) {
    json_t *result = NULL, *points = json_array();
    int watch = sweep_compared_watch(sweep);
    const Run *baseline = sweep_baseline(sweep, watch);
    for (guint i = 0; i < sweep->runs->len; i++) {
        const Run *run = sweep_run(sweep, i), *attempt = g_ptr_array_index(sweep->runs, i);
        json_t *point = json_pack("{s:o}", "value", choice_to_json(sweep_value(sweep, i)));
        json_array_append_new(points, point);
        if (attempt && attempt->error)
            json_object_set_new(point, "error", json_from_bytes(attempt->error->message, -1));
        if (!run) continue;
        if (!result) result = result_heading(run);
        if (run_is_estimated(run))
            json_put_text(json_member(result, "estimate", json_object), "card",
                          run_estimate_card(run));

        g_autoptr(json_t) heading = result_heading(run);
        json_object_update_new(point, result_json(run));
        const char *key;
        json_t *value;
        json_object_foreach (heading, key, value) json_object_del(point, key);
        g_autofree char *comparison = comparison_of_runs(run, baseline, watch);
        json_object_set_new(point, "comparison", json_string(comparison));
    }
    json_object_set_new(result, "knob", json_string(sweep->knob->name));
    json_object_set_new(result, "compared", json_string(watch_key(watch)));
    json_object_set_new(result, "points", points);
    g_autofree char *summary = sweep_summary(sweep);
    json_put_text(result, "summary", summary);
    if (sweep_is_over_size(sweep))
        (sweep_is_estimated(sweep) ? add_estimated_model : add_model)(sweep, result);
    return result;
}
