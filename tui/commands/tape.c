#include "commands/tape.h"

#include "client/playback.h"
#include "course.h"
#include "preload/standin/standin.h"

#include <string.h>

enum { SAVE_EVERY_MS = 5000 };

static void tape_clear(void *data) {
    Tape *tape = data;
    experiment_unref(tape->experiment);
    g_free(tape->path);
    recording_free(tape->recording);
}

GArray *tapes_open(const Options *options, GError **error) {
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    g_autoptr(GArray) tapes = g_array_new(false, false, sizeof(Tape));
    g_array_set_clear_func(tapes, tape_clear);
    for (guint i = 0; paths && i < paths->len; i++) {
        Tape tape = {.experiment =
                         experiment_open_with(paths->pdata[i], &options->invocation, NULL, error)};
        tape.path = tape.experiment ? playback_path(tape.experiment) : NULL;
        if (tape.path)
            tape.recording =
                options->fresh ? recording_new(tape.path) : recording_open(tape.path, error);
        g_array_append_val(tapes, tape);
        if (!tape.recording) return NULL;
    }
    return paths ? g_steal_pointer(&tapes) : NULL;
}

// Version 1.0 stored only the first 31 characters of a name.
static bool is_same_card(const char *stored, const char *name) {
    return g_str_equal(stored, name) || (strlen(stored) == 31 && g_str_has_prefix(name, stored));
}

bool tape_accepts(const Tape *tape, const Run *run, GError **error) {
    if (run->error) {
        g_propagate_error(error, g_error_copy(run->error));
        return false;
    }
    if (g_str_has_prefix(run->device.name, STANDIN_CARD_PREFIX))
        return error_set(
            error, ERROR_UNAVAILABLE,
            "this is the stand-in runtime, whose times are no GPU's; record needs a real one");
    const Device *card = recording_device(tape->recording);
    if (card && !is_same_card(card->name, run->device.name)) {
        return error_at(error, tape->path, 0,
                        "it was recorded on the %s, and this is the %s; --fresh replaces it",
                        card->name, run->device.name);
    }
    int others = run->times.others;
    return !others || error_set(error, ERROR_UNAVAILABLE,
                                "the GPU is busy with %d other program%s; record when it is free",
                                others, others == 1 ? "" : "s");
}

bool tape_take(Tape *tape, const Run *run, GError **error) {
    if (!tape_accepts(tape, run, error)) return false;
    recording_add(tape->recording, run);
    tape->added++;
    return clock_ms_since(tape->saved_ns) < SAVE_EVERY_MS || tape_save(tape, error);
}

bool tape_save(Tape *tape, GError **error) {
    if (tape->saved == tape->added) return true;
    tape->saved = tape->added;
    tape->saved_ns = clock_ns();
    return recording_save(tape->recording, error);
}
