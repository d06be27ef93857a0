// Each stream and each event has a vector clock: for every stream, the last call whose work must
// end before its own does. Where CUDA's rules leave room for doubt, work is taken to have been
// waited for, since a false alarm is the worse mistake.
#include "worker/program/queues.h"

#include "worker/program/memory.h"

enum { LANES = LIMIT_STREAMS + 1, STREAM_LEGACY = 1 };

typedef struct {
    int after[LANES]; // Calls, counted from 1.
} Clock;

typedef struct {
    History *history;
    GHashTable *lanes, *libraries; // From a stream, and from a library's handle, to its lane.
    GHashTable *events;            // To a Clock.
    Clock clocks[LANES];
    GQueue pending[LANES]; // Of Call.
} Queues;

static void *key_of(guint64 handle) {
    return GSIZE_TO_POINTER(handle); // NOLINT(performance-no-int-to-ptr)
}

static int lane_of(Queues *queues, const Call *call) {
    guint64 stream = call->log.stream;
    if (call->kind == CALL_LIBRARY)
        return GPOINTER_TO_INT(g_hash_table_lookup(queues->libraries, key_of(call->log.handle)));
    if (stream <= STREAM_LEGACY) return 0;
    if (stream == LOG_STREAM_PER_THREAD) stream += call->log.thread;
    if (!g_hash_table_contains(queues->lanes, key_of(stream))) {
        // Streams past the limit share lanes, and so seem to wait for each other.
        int lane = 1 + (int)g_hash_table_size(queues->lanes) % LIMIT_STREAMS;
        g_hash_table_insert(queues->lanes, key_of(stream), GINT_TO_POINTER(lane));
        queues->history->lane_count = MAX(queues->history->lane_count, lane + 1);
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(queues->lanes, key_of(stream)));
}

static void join(const Queues *queues, Clock *clock, const Clock *other) {
    for (int lane = 0; other && lane < queues->history->lane_count; lane++)
        clock->after[lane] = MAX(clock->after[lane], other->after[lane]);
}

// The default stream follows all the others, and they all follow it.
static Clock *advance(Queues *queues, int lane) {
    for (int other = 0; other < (lane == 0 ? queues->history->lane_count : 1); other++)
        join(queues, &queues->clocks[lane], &queues->clocks[other]);
    return &queues->clocks[lane];
}

static void wait_for(Queues *queues, const Clock *clock, const Call *waiter) {
    const Call *calls = queues->history->calls;
    for (int lane = 0; clock && lane < queues->history->lane_count; lane++) {
        GQueue *pending = &queues->pending[lane];
        while (pending->head && (Call *)pending->head->data - calls < clock->after[lane])
            ((Call *)g_queue_pop_head(pending))->waited_by = (int)(waiter - calls);
    }
}

// An asynchronous copy from or to pageable memory holds the host up like a plain one.
static bool blocks(const History *history, const Call *call) {
    if (call->op != OP_COPY_IN && call->op != OP_COPY_OUT)
        return call_takes(call, 'R') || (call->kind == CALL_OPAQUE && !call_takes(call, 'q'));
    int host_side = call->op == OP_COPY_IN ? call->source : call->target;
    return !call_takes(call, 'q') || !history_allocation(history, host_side);
}

static void add_work(Queues *queues, Call *call) {
    Clock *clock = advance(queues, call->lane);
    clock->after[call->lane] = (int)(call - queues->history->calls) + 1;
    g_queue_push_tail(&queues->pending[call->lane], call);
    if (blocks(queues->history, call)) wait_for(queues, clock, call);
}

static void follow(Queues *queues, Call *call) {
    const Clock *event = g_hash_table_lookup(queues->events, key_of(call->log.event));
    bool resets = call->site->log.function == FUNCTION_cudaDeviceReset;
    bool frees = call->kind == CALL_FREE && call->log.target && !call_takes(call, 'q');
    if (call->works) {
        add_work(queues, call);
    } else if (call->kind == CALL_RECORD) {
        g_hash_table_insert(queues->events, key_of(call->log.event),
                            g_memdup2(advance(queues, call->lane), sizeof(Clock)));
    } else if (call->kind == CALL_ORDER && call_takes(call, 'H')) {
        g_hash_table_insert(queues->libraries, key_of(call->log.handle),
                            GINT_TO_POINTER(call->lane));
    } else if (call->kind == CALL_ORDER) {
        join(queues, &queues->clocks[call->lane], event);
    } else if (call->kind == CALL_WAIT || call->kind == CALL_QUERY || frees || resets) {
        int lane = call_takes(call, 'q') ? call->lane : 0;
        wait_for(queues, call_takes(call, 'e') ? event : advance(queues, lane), call);
    }
}

void queues_follow(History *history) {
    g_autoptr(GHashTable) lanes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) libraries = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) events = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Queues queues = {history, lanes, libraries, events};
    history->lane_count = 1;
    FOR_EACH_CALL(call, history) {
        if (call->log.capturing) continue;
        call->lane = lane_of(&queues, call);
        // A wait that reports a kernel's fault has still waited.
        if (!call->log.error || call->kind == CALL_WAIT) follow(&queues, call);
    }
    for (int lane = 0; lane < LANES; lane++) g_queue_clear(&queues.pending[lane]);
}
