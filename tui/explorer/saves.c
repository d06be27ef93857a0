#include "explorer/saves.h"

#include "base/text.h"
#include "explain/verdict.h"

void saves_init(Saves *saves) {
    *saves = (Saves){.by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                      (GDestroyNotify)versions_free)};
}

void saves_clear(Saves *saves) {
    g_hash_table_unref(saves->by_path);
    run_unref(saves->rerun);
}

bool saves_note_opening(Saves *saves, const Tour *tour) {
    const char *path = tour->experiment->path;
    Versions *known = g_hash_table_lookup(saves->by_path, path);
    if (!known || known != saves->versions) saves->is_fresh = false;
    saves->versions = known ? known : versions_new();
    if (!known) g_hash_table_insert(saves->by_path, g_strdup(path), saves->versions);
    g_clear_pointer(&saves->rerun, run_unref);
    bool is_edit = versions_add(saves->versions, tour->experiment, tour->files) && known;
    saves->is_fresh |= is_edit;
    return is_edit;
}

void saves_move_on(Saves *saves) {
    saves->is_fresh = false;
}

// An edit may change a default, so a version has its own settings under the user's changes.
static json_t *user_changes(const Tour *tour) {
    return settings_to_json(tour->settings, tour_step(tour)->settings);
}

static char *conditions_of(const Tour *tour, const Run *run) {
    g_autoptr(json_t) conditions =
        json_pack("[iois?]", tour->step, user_changes(tour), run->source, run->device.name);
    return json_line(conditions);
}

static Settings *settings_for(Experiment *experiment, const Tour *tour) {
    Settings *settings =
        settings_ref(experiment->steps[MIN(tour->step, experiment->step_count - 1)].settings);
    g_autoptr(json_t) changes = user_changes(tour);
    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value)
        experiment_set(experiment, &settings, name, choice_from_json(value), NULL);
    return settings;
}

// One that a key cut short while it was only being inspected still has its times and its check.
static bool is_finished(const Run *run) {
    return run->done && (!run->cancelled || run_is_measured(run));
}

static void keep_current(Saves *saves, const Tour *tour, Run *current) {
    Versions *versions = saves->versions;
    if (current->source == SOURCE_AUTO && !current->done) return;
    g_autofree char *conditions = conditions_of(tour, current);
    // A rerun that began under other conditions would be filed under these.
    if (!g_str_equal(conditions, versions->conditions)) g_clear_pointer(&saves->rerun, run_unref);
    text_replace(&versions->conditions, conditions);
    if (run_is_measured(current) || is_finished(current))
        version_keep_run(versions_at(versions, versions_count(versions) - 1), conditions, current);
}

static void keep_rerun(Saves *saves) {
    if (!saves->rerun || !saves->rerun->done) return;
    g_autoptr(Run) run = g_steal_pointer(&saves->rerun);
    Versions *versions = saves->versions;
    SavedVersion *version = versions_at(versions, versions_index(versions, saves->rerun_number));
    if (!run->cancelled) version_keep_run(version, versions->conditions, run);
}

static bool is_sound(const Run *run) {
    return run_is_measured(run) && verdict_of(run) <= RESULT_UNCHECKED;
}

// The latest of the earlier versions that lacks a run and can have one, or NULL.
static const SavedVersion *first_lacking(const Versions *versions, bool wants_all) {
    for (int i = versions_count(versions) - 2; i >= 0; i--) {
        const Run *run = versions_run(versions, i);
        if (!run && versions_at(versions, i)->experiment) return versions_at(versions, i);
        if (is_sound(run) && !wants_all) break;
    }
    return NULL;
}

void saves_advance(Saves *saves, const Tour *tour, Measuring *measuring, bool wants_all) {
    Run *current = measuring->current;
    if (!tour->experiment || !current) return;
    keep_current(saves, tour, current);
    // A recording answers at once, so there may be many rounds.
    for (;;) {
        keep_rerun(saves);
        saves->owes_baseline = is_sound(current) && first_lacking(saves->versions, false);
        bool wanted = wants_all || (saves->is_fresh && saves->owes_baseline);
        const SavedVersion *version = wanted ? first_lacking(saves->versions, wants_all) : NULL;
        if (!version || saves->rerun || !run_is_complete(current)) return;
        measuring_collect(measuring, tour);
        g_autoptr(Settings) settings = settings_for(version->experiment, tour);
        saves->rerun = measuring_other_version(measuring, version->experiment, settings);
        saves->rerun_number = version->number;
        if (!saves->rerun) return;
    }
}

bool saves_have_news(const Saves *saves, const Measuring *measuring) {
    return saves->is_fresh && !saves->owes_baseline && run_is_complete(measuring->current);
}
