#include "commands/recording_target.h"

#include "client/playback.h"
#include "course.h"
#include "model/calls/standin.h"

#include <string.h>

enum { SAVE_EVERY_MS = 5000 };

static void recording_target_clear(void *data) {
    RecordingTarget *target = data;
    experiment_unref(target->experiment);
    g_free(target->path);
    recording_free(target->recording);
}

GArray *recording_targets_open(const Options *options, GError **error) {
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(RecordingTarget));
    g_array_set_clear_func(targets, recording_target_clear);
    for (guint i = 0; paths && i < paths->len; i++) {
        RecordingTarget target = {
            .experiment = experiment_open_with(paths->pdata[i], &options->invocation, NULL, error)};
        target.path = target.experiment ? playback_path(target.experiment) : NULL;
        if (target.path)
            target.recording =
                options->fresh ? recording_new(target.path) : recording_open(target.path, error);
        g_array_append_val(targets, target);
        if (!target.recording) return NULL;
    }
    return paths ? g_steal_pointer(&targets) : NULL;
}

// Version 1.0 stored only the first 31 characters of a name.
static bool is_same_card(const char *stored, const char *name) {
    return g_str_equal(stored, name) || (strlen(stored) == 31 && g_str_has_prefix(name, stored));
}

bool recording_target_accepts(const RecordingTarget *target, const Run *run, GError **error) {
    if (run->error) {
        g_propagate_error(error, g_error_copy(run->error));
        return false;
    }
    if (g_str_has_prefix(run->device.name, STANDIN_CARD_PREFIX))
        return error_set(
            error, ERROR_UNAVAILABLE,
            "this is the stand-in runtime, whose times are no GPU's; record needs a real one");
    const Device *card = recording_device(target->recording);
    if (card && !is_same_card(card->name, run->device.name)) {
        return error_at(error, target->path, 0,
                        "it was recorded on the %s, and this is the %s; --fresh replaces it",
                        card->name, run->device.name);
    }
    int others = run->times.others;
    return !others || error_set(error, ERROR_UNAVAILABLE,
                                "the GPU is busy with %d other program%s; record when it is free",
                                others, others == 1 ? "" : "s");
}

bool recording_target_add(RecordingTarget *target, const Run *run, GError **error) {
    if (!recording_target_accepts(target, run, error)) return false;
    recording_add(target->recording, run);
    target->added++;
    return clock_ms_since(target->saved_ns) < SAVE_EVERY_MS || recording_target_save(target, error);
}

bool recording_target_save(RecordingTarget *target, GError **error) {
    if (target->saved == target->added) return true;
    target->saved = target->added;
    target->saved_ns = clock_ns();
    return recording_save(target->recording, error);
}
