#include "explain/estimate_json.h"

#include "explain/bars.h"

static json_t *phase_json(const Run *run, int watch) {
    BarEstimate bar = run_estimate(run, watch);
    Bar rated = bars_estimated(run, watch);
    json_t *phase = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",      //
                              "stopwatch_ms", json_measured(bar.stopwatch_ms), //
                              "busy_ms", json_measured(bar.busy_ms),           //
                              "low_ms", json_measured(bar.low_ms),             //
                              "high_ms", json_measured(bar.high_ms),           //
                              "busy_low_ms", json_measured(bar.busy_low_ms),   //
                              "busy_high_ms", json_measured(bar.busy_high_ms), //
                              "gb_per_s", json_measured(rated.gb_per_s),       //
                              "gflop_per_s", json_measured(rated.gflop_per_s));
    for (int part = WATCH_DRIVER; watch == WATCH_STARTUP && part <= WATCH_LOAD; part++) {
        g_autofree char *key = g_strconcat(watch_key(part), "_ms", NULL);
        json_object_set_new(phase, key, json_measured(run_estimate(run, part).stopwatch_ms));
    }
    return phase;
}

static void add_phases(const Run *run, json_t *estimate) {
    json_t *phases = json_member(estimate, "phases", json_object);
    for (int watch = WATCH_COPY_IN; watch < WATCH_COUNT; watch++) {
        bool is_part = watch >= WATCH_DRIVER && watch <= WATCH_LOAD;
        bool is_unused = watch_is_label(watch) && watch >= plan_watch_count(run->plan);
        if (is_part || is_unused || !bars_has(run, watch)) continue;
        if (!watch_is_label(watch)) {
            json_object_set_new(phases, watch_key(watch), phase_json(run, watch));
        } else {
            json_object_set_new(json_member(estimate, "labels", json_object),
                                plan_watch_title(run->plan, watch), phase_json(run, watch));
        }
    }
}

static json_t *stopwatch_json(Stopwatch watch) {
    return json_pack("{s:i, s:i, s:o, s:o, s:o, s:o, s:o, s:o}",    //
                     "start_line", watch.start.line,                //
                     "stop_line", watch.stop.line,                  //
                     "reading_ms", json_measured(watch.reading_ms), //
                     "low_ms", json_measured(watch.range.low_ms),   //
                     "high_ms", json_measured(watch.range.high_ms), //
                     "median_ms", json_measured(watch.median_ms),   //
                     "kernel_ms", json_measured(watch.kernel_ms),   //
                     "copy_ms", json_measured(watch.copy_ms));
}

json_t *estimate_of_run_json(const Run *run) {
    if (!run->estimate) return NULL;
    json_t *estimate = json_object();
    json_put_text(estimate, "card", run_estimate_card(run));
    // On a GPU, the plan of a program as written holds only some of its calls.
    if (run->capture.as_written && !run->capture.on_standin) return estimate;
    add_phases(run, estimate);
    if (!run->capture.on_standin || !run_is_estimated(run)) return estimate;
    json_t *stopwatches = json_member(estimate, "stopwatches", json_array);
    for (guint i = 0; i < run->capture.stopwatches->len; i++)
        json_array_append_new(stopwatches, stopwatch_json(run_shown_stopwatch(run, i)));
    return estimate;
}
