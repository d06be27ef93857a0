#include "model/calls/call_loop.h"

#include <math.h>

static void calls_clear(void *calls) {
    g_free(((LoopCalls *)calls)->name);
}

static void loop_clear(void *data) {
    CallLoop *loop = data;
    g_free(loop->file);
    calls_clear(&loop->spared);
    g_array_unref(loop->work);
}

GArray *call_loops_new(void) {
    GArray *loops = g_array_new(false, false, sizeof(CallLoop));
    g_array_set_clear_func(loops, loop_clear);
    return loops;
}

GArray *loop_work_new(void) {
    GArray *work = g_array_new(false, false, sizeof(LoopCalls));
    g_array_set_clear_func(work, calls_clear);
    return work;
}

static json_t *calls_json(const LoopCalls *calls) {
    json_t *json =
        json_pack("{s:s, s:f, s:f, s:f, s:f, s:o}", "op", op_traits(calls->kind)->key, "count",
                  calls->count, "bytes", calls->bytes, "blocks", calls->blocks, "block_threads",
                  calls->block_threads, "busy_ms", json_measured(calls->busy_ms));
    json_put_text(json, "name", calls->name);
    json_put_whole(json, "stream", calls->stream);
    json_put_flag(json, "async", calls->async);
    json_put_flag(json, "pinned", calls->pinned);
    json_put_flag(json, "has_neighbour", calls->has_neighbour);
    return json;
}

static json_t *loop_work_to_json(const GArray *work) {
    json_t *json = json_array();
    for (guint i = 0; i < work->len; i++)
        json_array_append_new(json, calls_json(&g_array_index(work, LoopCalls, i)));
    return json;
}

static json_t *loop_json(const CallLoop *loop) {
    json_t *json = json_pack("{s:i, s:i, s:i, s:i, s:o, s:o, s:o}", "kind", loop->kind, "line",
                             loop->line, "first", loop->first, "last", loop->last, "spared",
                             calls_json(&loop->spared), "own_ms", json_measured(loop->own_ms),
                             "rounds_ms", json_measured(loop->rounds_ms));
    json_put_text(json, "file", loop->file);
    json_put_whole(json, "other_line", loop->other_line);
    json_put_flag(json, "is_timed", loop->is_timed);
    json_put_flag(json, "by_library", loop->by_library);
    json_object_set_new(json, "work", loop_work_to_json(loop->work));
    return json;
}

json_t *call_loops_to_json(const GArray *loops) {
    json_t *json = json_array();
    for (guint i = 0; i < loops->len; i++)
        json_array_append_new(json, loop_json(&g_array_index(loops, CallLoop, i)));
    return json;
}

// Bounded, so that it fits a whole number.
static double read_amount(const json_t *json, const char *key) {
    return CLAMP(json_number(json, key), 0, 1e18);
}

static double read_ms(const json_t *json, const char *key) {
    return json_is_number(json_object_get(json, key)) ? read_amount(json, key) : NAN;
}

static LoopCalls read_calls(const json_t *json) {
    LoopCalls calls = {.kind = OP_CALL,
                       .name = g_strdup(json_text_or(json, "name", "")),
                       .stream = CLAMP(json_int(json, "stream"), 0, LIMIT_STREAMS),
                       .async = json_flag(json, "async"),
                       .pinned = json_flag(json, "pinned"),
                       .has_neighbour = json_flag(json, "has_neighbour"),
                       .count = fmax(read_amount(json, "count"), 1),
                       .bytes = read_amount(json, "bytes"),
                       .blocks = read_amount(json, "blocks"),
                       .block_threads = read_amount(json, "block_threads"),
                       .busy_ms = read_ms(json, "busy_ms")};
    op_kind_named(json_text(json, "op"), &calls.kind);
    return calls;
}

static void loop_work_read(GArray *work, const json_t *json) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        LoopCalls calls = read_calls(json_array_get(json, i));
        g_array_append_val(work, calls);
    }
}

void call_loops_read(GArray *loops, const json_t *json) {
    size_t index;
    const json_t *stored;
    json_array_foreach (json, index, stored) {
        if ((guint)json_int(stored, "kind") >= LOOP_KIND_COUNT) continue;
        CallLoop loop = {.kind = (LoopKind)json_int(stored, "kind"),
                         .file = g_strdup(json_text(stored, "file")),
                         .line = json_int(stored, "line"),
                         .other_line = json_int(stored, "other_line"),
                         .first = json_int(stored, "first"),
                         .last = json_int(stored, "last"),
                         .is_timed = json_flag(stored, "is_timed"),
                         .by_library = json_flag(stored, "by_library"),
                         .spared = read_calls(json_object_get(stored, "spared")),
                         .work = loop_work_new(),
                         .own_ms = read_ms(stored, "own_ms"),
                         .rounds_ms = read_ms(stored, "rounds_ms")};
        loop_work_read(loop.work, json_object_get(stored, "work"));
        g_array_append_val(loops, loop);
    }
}
