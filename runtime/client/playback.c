#include "client/playback.h"

#include "script/draft.h"

#include <math.h>

void playback_clear(Playback *playback) {
    g_clear_pointer(&playback->experiment, experiment_unref);
    g_clear_pointer(&playback->recording, recording_free);
}

char *playback_path(const Experiment *experiment) {
    return recording_path(experiment->original ? experiment->original : experiment->path);
}

static bool open_recording(Playback *playback, Experiment *experiment, GError **error) {
    if (playback->experiment == experiment) return true;
    playback_clear(playback);
    g_autofree char *path = playback_path(experiment);
    playback->recording = recording_open(path, error);
    if (playback->recording) playback->experiment = experiment_ref(experiment);
    return playback->recording != NULL;
}

bool playback_answer(Playback *playback, Experiment *experiment, const json_t *draft, Run *run,
                     GError **error) {
    if (!open_recording(playback, experiment, error)) return false;
    // Making a plan uses a draft up, and another source may yet need this one.
    g_autoptr(json_t) copy = json_deep_copy(draft);
    const Device *card = recording_device(playback->recording);
    if (!draft_fit_card(experiment, &copy, run->settings, card, error) ||
        !recording_play_build(playback->recording, json_object_get(copy, "build"), run, error))
        return false;
    run->plan = draft_to_plan(experiment, copy, run->settings, run->report, error);
    return run->plan && recording_play_products(playback->recording, run, error);
}

// Each difference counts one, and a number that is off by a small factor is nearer than one that is
// off by a large one.
static double distance(const Settings *wanted, const Settings *candidate) {
    double sum = 0;
    // A toggle changes what is being asked, so it counts for more than a knob.
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++)
        sum += wanted->on[id] != candidate->on[id] ? 1.5 : 0;
    for (int i = 0; i < wanted->knob_count; i++) {
        Choice value = wanted->knobs[i].value, other = candidate->knobs[i].value;
        double factor = fabs(log2(choice_number(value) / choice_number(other)));
        if (!choice_equal(value, other)) sum += 1 + (isfinite(factor) ? factor / 100 : 0);
    }
    return sum;
}

static guint nearest_index(const GPtrArray *candidates, const Settings *settings) {
    guint best = 0;
    for (guint i = 1; i < candidates->len; i++) {
        if (distance(settings, candidates->pdata[i]) < distance(settings, candidates->pdata[best]))
            best = i;
    }
    return best;
}

static bool is_recorded(Playback *playback, Experiment *experiment, const Settings *settings) {
    g_autoptr(Run) run = run_new(experiment->origin, settings, SOURCE_RECORDING, GOAL_MEASURE);
    g_autoptr(json_t) draft = draft_new(experiment, settings, NULL);
    return draft && playback_answer(playback, experiment, draft, run, NULL);
}

Settings *playback_nearest(Playback *playback, Experiment *experiment, const Settings *settings) {
    enum { MOST_TRIES = 8 };
    if (!open_recording(playback, experiment, NULL)) return NULL;
    g_autoptr(GPtrArray) candidates = recording_settings(playback->recording, settings);
    // The script may have changed since an entry was made, so a candidate counts only if its plan
    // is still found.
    for (int tries = 0; tries < MOST_TRIES && candidates->len; tries++) {
        g_autoptr(Settings) candidate =
            g_ptr_array_steal_index(candidates, nearest_index(candidates, settings));
        if (is_recorded(playback, experiment, candidate)) return g_steal_pointer(&candidate);
    }
    return NULL;
}
