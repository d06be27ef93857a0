#include "client/prefetch.h"

#include "explain/verdict.h"
#include "script/draft.h"

// No key is heard while the script runs, so that is bounded too.
enum { MOST_ROUTE_MS = 20, MOST_BYTES = 64 * MIB, MOST_OPS = 200, MOST_SCRIPT_MS = 4 };

bool prefetch_is_worthwhile(const Run *run) {
    const Plan *plan = run->plan;
    if (run->source != SOURCE_GPU || run->cancelled || run->error || !plan) return false;
    if (plan->captured || plan->cold || plan->program.count > MOST_OPS) return false;
    // With sync off, the stopwatch says nothing of how long the work is.
    return plan_bytes(plan) <= MOST_BYTES &&
           run_ms(run, COLUMN_STOPWATCH, WATCH_TOTAL) < MOST_ROUTE_MS &&
           run_ms(run, COLUMN_BUSY, WATCH_KERNEL) < MOST_ROUTE_MS &&
           verdict_of(run) <= RESULT_UNCHECKED;
}

// A script sees no toggle, so the build and its report are the run's own.
static Plan *plan_flipped(Experiment *experiment, const Run *run, ToggleId toggle) {
    g_autoptr(Settings) settings = settings_flipped(run->settings, toggle);
    g_autoptr(json_t) draft = draft_new(experiment, settings, NULL);
    if (!draft || !draft_fit_card(experiment, &draft, settings, &run->device, NULL)) return NULL;
    return draft_to_plan(experiment, draft, settings, run->report, NULL);
}

json_t *prefetch_request(Experiment *experiment, const Run *run) {
    json_t *plans = json_array();
    gint64 start = clock_ns();
    for (ToggleId id = 0; id < TOGGLE_COUNT && clock_ms_since(start) < MOST_SCRIPT_MS; id++) {
        // A cold sample takes a process of its own.
        if (!experiment->shown[id] || id == TOGGLE_WARMUP) continue;
        g_autoptr(Plan) plan = plan_flipped(experiment, run, id);
        if (plan) json_array_append(plans, plan->json);
    }
    return json_pack("{s:s, s:s, s:o, s:f}", "op", "prepare", "source", source_name(SOURCE_GPU),
                     "plans", plans, "timeout_s", 1.0);
}
