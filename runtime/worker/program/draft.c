#include "worker/program/draft.h"

#include "model/plan/schedule.h"
#include "worker/program/memory.h"
#include "worker/program/mistakes.h"

#include "model/plan/waits.h"
#include <string.h>

// The buffer for symbols, and for allocations past the limit.
enum { OTHER_MEMORY = 0 };

typedef struct {
    gint64 bytes;
    int allocation;
    bool copied_in, copied_out;
} BufferUse;

static const char *label_of(const Call *call) {
    if (call->kind == CALL_GRAPH) return "graph";
    return op_traits(call->op)->launches ? call->site->name : op_traits(call->op)->title;
}

int draft_watch(const json_t *labels, const Call *call) {
    int bar = op_traits(call->op)->bar;
    for (size_t i = 0; bar == WATCH_KERNEL && i < json_array_size(labels); i++) {
        if (g_str_equal(json_string_value(json_array_get(labels, i)), label_of(call)))
            return WATCH_LABEL + (int)i;
    }
    return bar;
}

const Call *draft_call(const History *history, const Op *op) {
    int index = json_object_get(op->json, "call") ? json_int(op->json, "call") : NOWHERE;
    return index >= 0 && index < history->call_count ? &history->calls[index] : NULL;
}

// Each kernel gets a bar of its own, unless there is only one. Work on a single stream, whichever
// it is, is in order, and can be timed phase by phase.
Draft draft_begin(const History *history, const Sources *sources) {
    Draft draft = {history, .program = json_array(), .labels = json_array(),
                   .uses = g_array_new(false, true, sizeof(BufferUse))};
    int first_lane = NOWHERE;
    draft.has_plain_graph = history_has_plain_graph(history);
    g_array_append_val(draft.uses, ((BufferUse){.bytes = 1, .allocation = NOWHERE}));
    FOR_EACH_CALL(call, history) {
        if (!call->works) continue;
        if (first_lane == NOWHERE) first_lane = call->lane;
        draft.has_streams |= call->lane != first_lane;
        if (draft_watch(draft.labels, call) == WATCH_KERNEL &&
            json_array_size(draft.labels) < LIMIT_LABELS)
            json_array_append_new(draft.labels, json_string(label_of(call)));
    }
    if (json_array_size(draft.labels) == 1) json_array_clear(draft.labels);
    json_t *streams = json_array();
    for (int lane = 1; draft.has_streams && lane < history->lane_count; lane++)
        json_array_append_new(streams, json_sprintf("%d", lane));
    draft.json = recipe_plan(sources->recipe);
    json_object_set_new(draft.json, "program", draft.program);
    json_object_set_new(draft.json, "labels", draft.labels);
    json_object_set_new(draft.json, "streams", streams);
    return draft;
}

static json_t *buffer_argument(Draft *draft, int allocation, gint64 bytes, OpKind kind) {
    const ProgramAllocation *known = history_allocation(draft->history, allocation);
    guint index = OTHER_MEMORY;
    while (index < draft->uses->len &&
           g_array_index(draft->uses, BufferUse, index).allocation != allocation)
        index++;
    if (index == LIMIT_BUFFERS) index = OTHER_MEMORY;
    if (index == draft->uses->len)
        g_array_append_val(draft->uses, ((BufferUse){(gint64)known->bytes, allocation}));
    BufferUse *use = &g_array_index(draft->uses, BufferUse, index);
    gint64 count = CLAMP(bytes ? bytes : use->bytes, 1, LIMIT_BUFFER_BYTES);
    use->bytes = MAX(use->bytes, count);
    use->copied_in |= kind == OP_COPY_IN;
    use->copied_out |= kind == OP_COPY_OUT;
    return json_pack("{s:i, s:i, s:I}", "buffer", index, "first", 0, "count", (json_int_t)count);
}

// A launch lists only the buffers that it was given.
static json_t *arguments_of(Draft *draft, const Call *call) {
    json_t *arguments = json_array();
    gint64 bytes = (gint64)call->log.bytes;
    for (int i = 0; i < op_traits(call->op)->buffers; i++) {
        int side = i > 0 || call->op == OP_COPY_OUT ? call->source : call->target;
        json_array_append_new(arguments, buffer_argument(draft, side, bytes, call->op));
    }
    if (call->op == OP_MEMSET) json_array_append_new(arguments, json_integer(0));
    for (guint i = 0; call->op == OP_LAUNCH && i < call->site->log.word_count; i++) {
        int allocation = call->site->word_allocations[i];
        if (allocation != NOWHERE)
            json_array_append_new(arguments, buffer_argument(draft, allocation, 0, call->op));
    }
    return arguments;
}

json_t *draft_add_op(Draft *draft, OpKind kind, const Call *call) {
    const Place *place = &call->site->place;
    json_t *op = json_pack("{s:s, s:i, s:s, s:o, s:i}", "op", op_traits(kind)->key, "call",
                           (int)(call - draft->history->calls), "name", call->site->name, "file",
                           json_from_bytes(place->file, -1), "line", place->line);
    json_put_whole(op, "stream", draft->has_streams ? call->lane : 0);
    json_put_flag(op, "non_blocking", draft->has_streams && call->non_blocking);
    json_array_append_new(draft->program, op);
    return op;
}

static json_t *extents_of(const guint32 *extents) {
    return json_pack("[III]", (json_int_t)extents[0], (json_int_t)extents[1],
                     (json_int_t)extents[2]);
}

void draft_add_work(Draft *draft, const Call *call) {
    json_t *op = draft_add_op(draft, call->op, call);
    json_object_set_new(op, "watch", json_integer(draft_watch(draft->labels, call)));
    json_object_set_new(op, "args", arguments_of(draft, call));
    int host_side = call->op == OP_COPY_IN ? call->source : call->target;
    json_put_flag(op, "pinned", op_traits(call->op)->transfers && host_side != NOWHERE);
    json_put_flag(op, "graph", call->kind == CALL_GRAPH && draft->has_plain_graph);
    if (call->op != OP_LAUNCH) return;
    json_put_flag(op, "refused",
                  call->log.error && !mistakes_is_kernel_fault(call->site, call->log.error));
    json_object_set_new(op, "grid", extents_of(call->log.grid));
    json_object_set_new(op, "block", extents_of(call->log.block));
    json_put_whole(op, "shared", (gint64)MIN(call->log.bytes, G_MAXINT64));
    json_put_flag(op, "cooperative", strstr(call->site->function->symbol, "Cooperative"));
}

json_t *draft_end(Draft *draft, const Sources *sources) {
    static const char *const roles[2][2] = {{"scratch", "output"}, {"input", "inout"}};
    json_t *buffers = json_member(draft->json, "buffers", json_array);
    Type type;
    type_from_name("unsigned char", &type);
    for (guint i = 0; i < draft->uses->len; i++) {
        const BufferUse *use = &g_array_index(draft->uses, BufferUse, i);
        g_autofree char *name = i == OTHER_MEMORY
                                    ? g_strdup("other memory")
                                    : memory_name(draft->history, sources, use->allocation);
        json_array_append_new(
            buffers, json_pack("{s:o, s:s, s:o, s:s, s:I}", "name", json_from_bytes(name, -1),
                               "type", "unsigned char", "layout", type_to_json(&type), "role",
                               roles[use->copied_in][use->copied_out], "count",
                               (json_int_t)CLAMP(use->bytes, 1, LIMIT_BUFFER_BYTES)));
    }
    g_array_unref(draft->uses);
    return draft->json;
}

static Ordering ordering_of(const Call *call) {
    if (call->kind == CALL_RECORD) return ORDERING_RECORD;
    if (call->kind == CALL_ORDER) return call_takes(call, 'e') ? ORDERING_FOLLOW : ORDERING_NONE;
    if (call_takes(call, 'e')) return ORDERING_AWAIT_EVENT;
    return call_takes(call, 'q') ? ORDERING_AWAIT_STREAM : ORDERING_AWAIT_ALL;
}

// An event goes by the order of its first use, which is the same in every run.
static void add_ordering(Draft *draft, const Call *call, GHashTable *events) {
    // A query that once succeeded might not this time, so a wait for everything stands in.
    json_t *op = draft_add_op(draft, call->kind == CALL_QUERY ? OP_WAIT : OP_CALL, call);
    json_put_whole(op, "ordering", ordering_of(call));
    if (!call_takes(call, 'e')) return;
    void *event = (void *)&call->log.event;
    if (!g_hash_table_contains(events, event))
        g_hash_table_insert(events, event, GUINT_TO_POINTER(g_hash_table_size(events) + 1));
    json_put_whole(op, "event", GPOINTER_TO_UINT(g_hash_table_lookup(events, event)));
}

// With one stream, the schedule puts a wait at the end of each phase, and the program's own waits
// are kept only within one. With several, the waits and events are what orders the work, so they
// are made just as they were.
static void add_route(Draft *draft, bool sync) {
    g_autoptr(GHashTable) events = g_hash_table_new(g_int64_hash, g_int64_equal);
    const Call *wait = NULL;
    int running = WATCH_NONE;
    FOR_EACH_CALL(call, draft->history) {
        bool orders = (call->kind == CALL_ORDER || call->kind == CALL_RECORD) && !call->log.error &&
                      !call->log.capturing;
        if (draft->has_streams && (orders || (call_is_wait(call) && running != WATCH_NONE))) {
            add_ordering(draft, call, events);
        } else if (orders && call_takes(call, 'H')) {
            draft_add_op(draft, OP_CALL, call);
        } else if (call_is_wait(call)) {
            wait = call;
        } else if (call->works) {
            if (wait && sync && draft_watch(draft->labels, call) == running)
                draft_add_op(draft, OP_WAIT, wait);
            draft_add_work(draft, call);
            running = draft_watch(draft->labels, call);
            wait = NULL;
        }
    }
}

Plan *draft_scheduled(const History *history, const Sources *sources, const Settings *settings,
                      GError **error) {
    Draft draft = draft_begin(history, sources);
    add_route(&draft, settings_on(settings, TOGGLE_SYNC));
    g_autoptr(json_t) json = draft_end(&draft, sources);
    g_autoptr(Plan) unscheduled = plan_parse(json, error);
    return unscheduled ? schedule_checked(unscheduled, settings, error) : NULL;
}
