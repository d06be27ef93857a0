#include "course/study.h"

Sweep *study_sweep(const Knob *knob, const Settings *settings, RunFinder *find, void *data) {
    Sweep *sweep = sweep_new(knob);
    for (guint i = 0; i < sweep->runs->len; i++) {
        g_autoptr(Settings) point = settings_with(settings, knob->name, sweep_value(sweep, i));
        sweep->runs->pdata[i] = run_ref(find(point, data));
    }
    return sweep;
}

bool study_step(Experiment *experiment, const Step *step, RunFinder *find, void *data,
                Evidence *evidence, Sweep **sweep) {
    *evidence =
        (Evidence){.experiment = experiment, .step = step, .run = find(step->settings, data)};
    *sweep = NULL;
    if (!run_is_complete(evidence->run)) return false;
    if (claim_needs_before(step)) {
        evidence->before = find(experiment->steps[step->before].settings, data);
        if (!run_is_complete(evidence->before)) return false;
    }
    if (step->sweep)
        evidence->sweep = *sweep =
            study_sweep(experiment_knob(experiment, step->sweep), step->settings, find, data);
    for (guint i = 0; *sweep && i < (*sweep)->runs->len; i++) {
        if (!sweep_run(*sweep, i)) return false;
    }
    return true;
}

Bench bench_start(Dispatcher *dispatcher, Experiment *experiment, Source source) {
    return (Bench){dispatcher, experiment, source,
                   g_ptr_array_new_with_free_func((GDestroyNotify)run_unref)};
}

void bench_clear(Bench *bench) {
    g_clear_pointer(&bench->runs, g_ptr_array_unref);
}

Run *bench_find(const Settings *settings, void *data) {
    Bench *bench = data;
    for (guint i = 0; i < bench->runs->len; i++) {
        Run *run = g_ptr_array_index(bench->runs, i);
        if (settings_equal(run->settings, settings)) return run;
    }
    Run *run =
        dispatcher_run(bench->dispatcher, bench->experiment, settings, bench->source, GOAL_MEASURE);
    bench->source = run->source;
    g_ptr_array_add(bench->runs, run);
    return run;
}

const GError *bench_error(const Bench *bench) {
    for (guint i = 0; i < bench->runs->len; i++) {
        const Run *run = g_ptr_array_index(bench->runs, i);
        if (run->error) return run->error;
    }
    return NULL;
}
