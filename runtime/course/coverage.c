#include "course/coverage.h"

// Past this many, the combinations could not be recorded in any reasonable time.
enum { MOST_COMBINATIONS = 4096 };

// Settings in the order that they were first added.
typedef struct {
    GPtrArray *list;
    GHashTable *seen;
} Set;

static gboolean are_equal(const void *a, const void *b) {
    return settings_equal(a, b);
}

static Set set_new(void) {
    return (Set){g_ptr_array_new_with_free_func((GDestroyNotify)settings_unref),
                 g_hash_table_new((GHashFunc)settings_hash, are_equal)};
}

static GPtrArray *set_finish(Set set) {
    g_hash_table_unref(set.seen);
    return set.list;
}

// Takes the reference.
static void add(Set set, Settings *settings) {
    if (g_hash_table_contains(set.seen, settings)) {
        settings_unref(settings);
        return;
    }
    g_hash_table_add(set.seen, settings);
    g_ptr_array_add(set.list, settings);
}

static void add_sweep(Set set, const Settings *settings, const Knob *knob) {
    g_autoptr(GArray) values = knob_values(knob);
    for (guint i = 0; i < values->len; i++)
        add(set, settings_with(settings, knob->name, g_array_index(values, Choice, i)));
}

static void add_step(Set set, const Experiment *experiment, const Settings *settings,
                     const char *swept) {
    add(set, settings_ref(settings));
    if (swept) add_sweep(set, settings, experiment_knob(experiment, swept));
}

GPtrArray *coverage_neighbours(const Experiment *experiment, const Settings *settings) {
    Set set = set_new();
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) add(set, settings_flipped(settings, id));
    for (int i = 0; i < experiment->knob_count; i++) {
        const Knob *knob = &experiment->knobs[i];
        for (int direction = -1; direction <= 1; direction += 2) {
            Choice value = knob_neighbour(knob, settings_get(settings, knob->name), direction);
            if (value.kind != CHOICE_NONE) add(set, settings_with(settings, knob->name, value));
        }
    }
    return set_finish(set);
}

// Tab is a key too, and leads to the sweep of the first knob, or of any with a list.
static void add_neighbours(Set set, const Experiment *experiment, const Settings *settings) {
    g_autoptr(GPtrArray) near = coverage_neighbours(experiment, settings);
    for (guint i = 0; i < near->len; i++) add(set, settings_ref(near->pdata[i]));
    for (int i = 0; i < experiment->knob_count; i++) {
        const Knob *knob = &experiment->knobs[i];
        if (!knob->plain || experiment_first_knob(experiment) == knob)
            add_sweep(set, settings, knob);
    }
}

// Repeats each member for every one of `values`. The earlier names change slowest, which keeps the
// same data in the runner for as long as can be.
static void multiply(Set *set, const char *name, const Choice *values, int count) {
    g_autoptr(GPtrArray) factors = set_finish(*set);
    *set = set_new();
    for (guint member = 0; member < factors->len; member++) {
        for (int i = 0; i < count && set->list->len < MOST_COMBINATIONS; i++)
            add(*set, settings_with(factors->pdata[member], name, values[i]));
    }
}

static GPtrArray *combinations(const Experiment *experiment) {
    Set set = set_new();
    for (int i = 0; i < experiment->step_count; i++)
        add(set, settings_with(experiment->steps[i].settings, toggles[TOGGLE_WARMUP].name,
                               choice_flag(true)));
    for (int i = 0; i < experiment->knob_count; i++) {
        const Knob *knob = &experiment->knobs[i];
        if (!knob->plain) multiply(&set, knob->name, knob->values, knob->value_count);
    }
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) {
        const Choice both[] = {toggle_value(&toggles[id], true), toggle_value(&toggles[id], false)};
        if (experiment->shown[id] && id != TOGGLE_WARMUP) multiply(&set, toggles[id].name, both, 2);
    }
    return set_finish(set);
}

GPtrArray *coverage_settings(const Experiment *experiment, Cover cover) {
    if (cover == COVER_COMBINATIONS) return combinations(experiment);
    Set set = set_new();
    if (cover == COVER_STEPS) add_step(set, experiment, experiment->defaults, NULL);
    if (cover == COVER_NEIGHBOURS) add_neighbours(set, experiment, experiment->defaults);
    for (int i = 0; i < experiment->step_count; i++) {
        const Step *step = &experiment->steps[i];
        if (cover == COVER_STEPS) add_step(set, experiment, step->settings, step->sweep);
        if (cover == COVER_STEPS && step->solution) add(set, settings_ref(step->solution));
        if (cover == COVER_NEIGHBOURS) add_neighbours(set, experiment, step->settings);
    }
    return set_finish(set);
}
