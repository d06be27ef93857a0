#include "client/ladder.h"

GPtrArray *ladder_rungs(Experiment *ladder, GError **error) {
    const Knob *sizes = experiment_knob(ladder, "size");
    const Knob *variants = experiment_knob(ladder, "variant");
    if (!sizes || !variants) {
        error_at(error, ladder->path, 0, "a ladder needs the knobs size and variant");
        return NULL;
    }
    g_autoptr(Settings) base = settings_ref(ladder->defaults);
    if (!experiment_assign(ladder, &base, "transfers=off", error)) return NULL;
    GPtrArray *rungs = g_ptr_array_new_with_free_func((GDestroyNotify)settings_unref);
    for (int size = 0; size < sizes->value_count; size++) {
        g_autoptr(Settings) sized = settings_with(base, "size", sizes->values[size]);
        for (int variant = 0; variant < variants->value_count; variant++)
            g_ptr_array_add(rungs, settings_with(sized, "variant", variants->values[variant]));
    }
    return rungs;
}

const TimeEstimate *ladder_estimate(const Run *run) {
    const Inspection *inspection = run->inspection;
    bool has_one = inspection && inspection->kernel_count && inspection->kernels->estimate.is_known;
    return has_one ? &inspection->kernels->estimate : NULL;
}
