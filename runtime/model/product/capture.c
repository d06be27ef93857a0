#include "model/product/capture.h"

#include <math.h>

enum { MOST_MISTAKES = 32 };

// The structs are stored member by member, as these tables say.
typedef enum { AS_TEXT, AS_INT, AS_COUNT, AS_MS, AS_FLAG, AS_PLACE } Storage;

typedef struct {
    const char *key; // NULL ends a table.
    Storage storage;
    size_t offset;
} Member;

#define MEMBER(type, name, storage)                                                                \
    { #name, storage, offsetof(type, name) }

static const Member place_members[] = {
    MEMBER(CallPlace, name, AS_TEXT),
    MEMBER(CallPlace, file, AS_TEXT),
    MEMBER(CallPlace, line, AS_INT),
    {0},
};
static const Member call_members[] = {
    MEMBER(CapturedCall, function, AS_TEXT),
    MEMBER(CapturedCall, place, AS_PLACE),
    MEMBER(CapturedCall, count, AS_COUNT),
    MEMBER(CapturedCall, bytes, AS_COUNT),
    MEMBER(CapturedCall, error, AS_TEXT),
    MEMBER(CapturedCall, first_ms, AS_MS),
    MEMBER(CapturedCall, call_ms, AS_MS),
    MEMBER(CapturedCall, busy_ms, AS_MS),
    {0},
};
static const Member stopwatch_members[] = {
    MEMBER(Stopwatch, clock, AS_TEXT),      MEMBER(Stopwatch, start, AS_PLACE),
    MEMBER(Stopwatch, stop, AS_PLACE),      MEMBER(Stopwatch, by_events, AS_FLAG),
    MEMBER(Stopwatch, counts_cpu, AS_FLAG), MEMBER(Stopwatch, count, AS_COUNT),
    MEMBER(Stopwatch, reading_ms, AS_MS),   MEMBER(Stopwatch, median_ms, AS_MS),
    MEMBER(Stopwatch, launches, AS_COUNT),  MEMBER(Stopwatch, copies, AS_COUNT),
    MEMBER(Stopwatch, waits, AS_COUNT),     MEMBER(Stopwatch, work, AS_PLACE),
    MEMBER(Stopwatch, kernel_ms, AS_MS),    MEMBER(Stopwatch, copy_ms, AS_MS),
    MEMBER(Stopwatch, host_ms, AS_MS),      MEMBER(Stopwatch, unwaited, AS_PLACE),
    MEMBER(Stopwatch, overrun_ms, AS_MS),   MEMBER(Stopwatch, payer, AS_PLACE),
    MEMBER(Stopwatch, inherited, AS_PLACE), MEMBER(Stopwatch, inherited_ms, AS_MS),
    MEMBER(Stopwatch, first_use, AS_INT),   MEMBER(Stopwatch, first_user, AS_PLACE),
    MEMBER(Stopwatch, first_use_ms, AS_MS), {0},
};
static const Member mistake_members[] = {
    MEMBER(Mistake, kind, AS_INT),  MEMBER(Mistake, file, AS_TEXT),
    MEMBER(Mistake, line, AS_INT),  MEMBER(Mistake, other_line, AS_INT),
    MEMBER(Mistake, text, AS_TEXT), {0},
};
static const Member file_members[] = {
    MEMBER(CapturedFile, name, AS_TEXT),
    MEMBER(CapturedFile, removed, AS_FLAG),
    {0},
};
static const Member capture_members[] = {
    MEMBER(Capture, exited, AS_FLAG),          MEMBER(Capture, exit_status, AS_INT),
    MEMBER(Capture, on_standin, AS_FLAG),      MEMBER(Capture, untrusted, AS_TEXT),
    MEMBER(Capture, as_written, AS_FLAG),      MEMBER(Capture, unfaithful, AS_TEXT),
    MEMBER(Capture, calls_cut, AS_FLAG),       MEMBER(Capture, stopwatches_cut, AS_COUNT),
    MEMBER(Capture, files_cut, AS_COUNT),      MEMBER(Capture, unkept, AS_TEXT),
    MEMBER(Capture, files_elsewhere, AS_FLAG), {0},
};

static void clear_members(const Member *members, void *object) {
    for (const Member *member = members; member->key; member++) {
        void *value = G_STRUCT_MEMBER_P(object, member->offset);
        if (member->storage == AS_TEXT) g_clear_pointer((char **)value, g_free);
        if (member->storage == AS_PLACE) clear_members(place_members, value);
    }
}

static void read_members(const Member *members, void *object, const json_t *json) {
    for (const Member *member = members; member->key; member++) {
        void *value = G_STRUCT_MEMBER_P(object, member->offset);
        const json_t *stored = json_object_get(json, member->key);
        switch (member->storage) {
        case AS_TEXT: json_take_text(json, member->key, value); break;
        case AS_INT: *(int *)value = json_int(json, member->key); break;
        case AS_COUNT: *(gint64 *)value = json_whole(json, member->key); break;
        case AS_MS: *(double *)value = stored ? json_number_value(stored) : NAN; break;
        case AS_FLAG: *(bool *)value = json_is_true(stored); break;
        case AS_PLACE: read_members(place_members, value, stored); break;
        }
    }
}

static json_t *members_json(const Member *members, const void *object) {
    json_t *json = json_object();
    for (const Member *member = members; member->key; member++) {
        const void *value = (const char *)object + member->offset;
        const char *key = member->key;
        switch (member->storage) {
        case AS_TEXT: json_put_text(json, key, *(char *const *)value); break;
        case AS_INT: json_put_whole(json, key, *(const int *)value); break;
        case AS_COUNT: json_put_whole(json, key, *(const gint64 *)value); break;
        // Jansson makes nothing of a NaN, so the member is left out.
        case AS_MS: json_object_set_new(json, key, json_real(*(const double *)value)); break;
        case AS_FLAG: json_put_flag(json, key, *(const bool *)value); break;
        case AS_PLACE:
            if (((const CallPlace *)value)->name)
                json_object_set_new(json, key, members_json(place_members, value));
        }
    }
    return json;
}

static void call_clear(void *call) {
    clear_members(call_members, call);
}

static void stopwatch_clear(void *stopwatch) {
    clear_members(stopwatch_members, stopwatch);
}

static void mistake_clear(void *mistake) {
    clear_members(mistake_members, mistake);
}

static void file_clear(void *file) {
    clear_members(file_members, file);
}

static GArray *array_new(guint element_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, true, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

void capture_init(Capture *capture) {
    *capture = (Capture){.present = true,
                         .calls = array_new(sizeof(CapturedCall), call_clear),
                         .stopwatches = array_new(sizeof(Stopwatch), stopwatch_clear),
                         .mistakes = array_new(sizeof(Mistake), mistake_clear),
                         .files = array_new(sizeof(CapturedFile), file_clear),
                         .loops = call_loops_new()};
}

void capture_clear(Capture *capture) {
    clear_members(capture_members, capture);
    g_clear_pointer(&capture->calls, g_array_unref);
    g_clear_pointer(&capture->stopwatches, g_array_unref);
    g_clear_pointer(&capture->mistakes, g_array_unref);
    g_clear_pointer(&capture->files, g_array_unref);
    g_clear_pointer(&capture->loops, g_array_unref);
    json_decref(capture->plan);
    json_decref(capture->report);
    json_decref(capture->estimate);
    *capture = (Capture){0};
}

CallPlace call_place_new(const char *name, const char *file, int line) {
    return (CallPlace){g_strdup(name), g_strdup(file), line};
}

void call_place_clear(CallPlace *place) {
    clear_members(place_members, place);
    place->line = 0;
}

void capture_add_mistake(Capture *capture, MistakeKind kind, const char *file, int line,
                         int other_line, char *text) {
    bool wanted = capture->mistakes->len < MOST_MISTAKES;
    for (guint i = 0; i < capture->mistakes->len && wanted; i++) {
        const Mistake *old = &g_array_index(capture->mistakes, Mistake, i);
        wanted = old->kind != kind || old->line != line || g_strcmp0(old->file, file) != 0;
    }
    Mistake mistake = {kind, g_strdup(file), line, other_line, text};
    if (wanted) g_array_append_val(capture->mistakes, mistake);
    if (!wanted) mistake_clear(&mistake);
}

bool capture_ran_cleanly(const Capture *capture) {
    if (!capture->exited || !capture->calls->len) return false;
    for (guint i = 0; i < capture->calls->len; i++) {
        if (g_array_index(capture->calls, CapturedCall, i).error) return false;
    }
    return true;
}

const Mistake *capture_mistake(const Capture *capture, MistakeKind kind) {
    for (guint i = 0; capture->present && i < capture->mistakes->len; i++) {
        const Mistake *mistake = &g_array_index(capture->mistakes, Mistake, i);
        if (mistake->kind == kind) return mistake;
    }
    return NULL;
}

static void read_array(GArray *array, const Member *members, const json_t *json) {
    g_array_set_size(array, (guint)json_array_size(json));
    for (guint i = 0; i < array->len; i++) {
        read_members(members, array->data + (gsize)i * g_array_get_element_size(array),
                     json_array_get(json, i));
    }
}

static json_t *array_json(GArray *array, const Member *members) {
    json_t *json = json_array();
    for (guint i = 0; i < array->len; i++) {
        json_array_append_new(
            json, members_json(members, array->data + (gsize)i * g_array_get_element_size(array)));
    }
    return json;
}

// A recording may be damaged, and its readers count on these.
static void drop_damaged(Capture *capture) {
    for (guint i = capture->files->len; i-- > 0;) {
        if (!g_array_index(capture->files, CapturedFile, i).name)
            g_array_remove_index(capture->files, i);
    }
    for (guint i = capture->calls->len; i-- > 0;) {
        const CapturedCall *call = &g_array_index(capture->calls, CapturedCall, i);
        if (!call->function || !call->place.name) g_array_remove_index(capture->calls, i);
    }
    for (guint i = capture->stopwatches->len; i-- > 0;) {
        const Stopwatch *watch = &g_array_index(capture->stopwatches, Stopwatch, i);
        bool sound = watch->clock && (guint)watch->first_use <= FIRST_USE_LIBRARY &&
                     (!watch->first_use || watch->first_user.name);
        if (!sound) g_array_remove_index(capture->stopwatches, i);
    }
    for (guint i = capture->mistakes->len; i-- > 0;) {
        const Mistake *mistake = &g_array_index(capture->mistakes, Mistake, i);
        if (!mistake->text || (guint)mistake->kind >= MISTAKE_KIND_COUNT)
            g_array_remove_index(capture->mistakes, i);
    }
}

void capture_read(Capture *capture, const json_t *measurement) {
    const json_t *json = json_object_get(measurement, "program");
    if (!json_is_object(json)) return;
    capture_clear(capture);
    capture_init(capture);
    read_members(capture_members, capture, json);
    read_array(capture->calls, call_members, json_object_get(json, "calls"));
    read_array(capture->stopwatches, stopwatch_members, json_object_get(json, "stopwatches"));
    read_array(capture->mistakes, mistake_members, json_object_get(json, "mistakes"));
    read_array(capture->files, file_members, json_object_get(json, "files"));
    call_loops_read(capture->loops, json_object_get(json, "loops"));
    drop_damaged(capture);
    capture->plan = json_incref(json_object_get(json, "plan"));
    capture->report = json_incref(json_object_get(json, "report"));
    capture->estimate = json_incref(json_object_get(json, "estimate"));
}

void capture_write(const Capture *capture, json_t *measurement) {
    if (!capture->present) return;
    json_t *json = members_json(capture_members, capture);
    json_object_set_new(json, "calls", array_json(capture->calls, call_members));
    json_object_set_new(json, "stopwatches", array_json(capture->stopwatches, stopwatch_members));
    json_object_set_new(json, "mistakes", array_json(capture->mistakes, mistake_members));
    if (capture->files->len)
        json_object_set_new(json, "files", array_json(capture->files, file_members));
    if (capture->loops->len) json_object_set_new(json, "loops", call_loops_to_json(capture->loops));
    json_object_set(json, "plan", capture->plan);
    json_object_set(json, "report", capture->report);
    json_object_set(json, "estimate", capture->estimate);
    json_object_set_new(measurement, "program", json);
}
