#include "worker/program/written_plan.h"

#include "worker/program/draft.h"
#include "worker/program/pairs.h"

enum {
    MOST_WRITTEN_OPS = 2000,
    NOTABLE_HOST_NS = 20000, // A shorter gap between calls is only the loop around them.
};

static void add_mark(Draft *draft, OpKind kind, int watch, const Call *call) {
    if (watch == WATCH_NONE) return;
    json_array_append_new(draft->program,
                          json_pack("{s:s, s:i, s:i}", "op", op_traits(kind)->key, "watch", watch,
                                    "call", (int)(call - draft->history->calls)));
}

static void add_host_gap(Draft *draft, const Call *call) {
    if (call[-1].log.thread || call->log.thread) return;
    if (call->log.start_ns - call[-1].log.end_ns < NOTABLE_HOST_NS) return;
    json_array_append_new(draft->program, json_pack("{s:s, s:s, s:i}", "op", "host", "name", "host",
                                                    "call", (int)(call - draft->history->calls)));
}

// The line of a reading is the one that its stopwatch goes by, and not one inside a helper.
static void add_other(Draft *draft, const Call *call, const Place *reading) {
    if (call_is_wait(call)) {
        draft_add_op(draft, OP_WAIT, call);
    } else if (reading) {
        json_t *op = draft_add_op(draft, call->kind == CALL_RECORD ? OP_EVENT : OP_CLOCK, call);
        json_object_set_new(op, "line", json_integer(reading->line));
    } else if (call_ns(call) >= NOTABLE_HOST_NS) {
        draft_add_op(draft, OP_CALL, call);
    }
}

// Some calls, from the first to the last. Both are NULL for none.
typedef struct {
    const Call *first, *last;
} CallRange;

static CallRange find_route(const History *history) {
    CallRange route = {0};
    FOR_EACH_CALL(call, history) {
        if (call->works && !route.first) route.first = call;
        if (call->works || (route.first && call_is_wait(call))) route.last = call;
    }
    return route;
}

// The route, with the stopwatches that reach into it. One that holds the start-up would dwarf it.
static CallRange widen(const History *history, CallRange route, const GArray *pairs,
                       GHashTable *readings) {
    const Call *started = history->calls;
    CallRange shown = route;
    FOR_EACH_CALL(call, history) {
        if (call->starts_up) started = call;
    }
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        if (pair->stop < route.first || pair->start > route.last || pair->start < started) continue;
        g_hash_table_insert(readings, (void *)pair->start, (void *)&pair->start_place);
        g_hash_table_insert(readings, (void *)pair->stop, (void *)&pair->stop_place);
        shown = (CallRange){MIN(shown.first, pair->start), MAX(shown.last, pair->stop)};
    }
    return shown;
}

static void add_as_written(Draft *draft, CallRange route, const GArray *pairs) {
    g_autoptr(GHashTable) readings = g_hash_table_new(NULL, NULL);
    CallRange shown = widen(draft->history, route, pairs, readings);
    const Call *latest = NULL;
    int running = WATCH_NONE;
    for (const Call *call = shown.first; call <= shown.last; call++) {
        // Past the limit it takes only what no bar would otherwise show.
        bool has_room = json_array_size(draft->program) < MOST_WRITTEN_OPS;
        bool is_news = call->site->first_call == call - draft->history->calls;
        bool in_phase = call->works || call_is_wait(call);
        if (!has_room && !(is_news && in_phase) && call != route.last) continue;
        int watch = call->works && !draft->has_streams ? draft_watch(draft->labels, call) : running;
        if (watch != running) add_mark(draft, OP_STOP, running, latest);
        if (call > shown.first && has_room) add_host_gap(draft, call);
        if (call == route.first) add_mark(draft, OP_START, WATCH_TOTAL, call);
        if (watch != running) add_mark(draft, OP_START, watch, call);
        running = watch;
        if (in_phase) latest = call;
        if (call->works) draft_add_work(draft, call);
        if (!call->works) add_other(draft, call, g_hash_table_lookup(readings, call));
        if (call != route.last) continue;
        add_mark(draft, OP_STOP, running, call);
        add_mark(draft, OP_STOP, WATCH_TOTAL, call);
    }
}

Plan *written_plan(const History *history, const Sources *sources, bool on_gpu, GError **error) {
    Draft draft = draft_begin(history, sources);
    CallRange route = find_route(history);
    g_autoptr(GArray) pairs = pairs_find(history, sources);
    if (route.first) add_as_written(&draft, route, pairs);
    g_autoptr(json_t) json = draft_end(&draft, sources);
    json_put_flag(json, "cold", on_gpu && history->call_count > 0);
    return plan_parse(json, error);
}
