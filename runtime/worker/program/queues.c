// Tells a program's calls to the model of stream order. Each call takes one serial, so a serial is
// the call's index plus 1.
#include "worker/program/queues.h"

#include "worker/program/memory.h"

#include <driver_types.h>

enum { HANDLE_LEGACY = 1 }; // cudaStreamLegacy

typedef struct {
    StreamId id;
    int lane; // 0 until something uses it.
    bool non_blocking;
} KnownStream;

typedef struct {
    History *history;
    StreamOrder *order;
    GHashTable *streams;   // From a handle to a KnownStream.
    GHashTable *libraries; // From a library's handle to its stream's handle.
    GHashTable *on_device; // Of the libraries' handles whose results stay on the device.
    GHashTable *serials;   // From an event, or a graph, to its last recording or launch.
    GHashTable *in_graphs; // Of the events that some graph's node records.
    int lanes;
} Follower;

static void *key_of(guint64 handle) {
    return GSIZE_TO_POINTER(handle); // NOLINT(performance-no-int-to-ptr)
}

static Serial serial_of(const Follower *follower, guint64 handle) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(follower->serials, key_of(handle)));
}

// A new stream may get the handle of one that was destroyed, and then takes its lane too.
static KnownStream *add_stream(Follower *follower, guint64 handle, bool non_blocking) {
    const KnownStream *old = g_hash_table_lookup(follower->streams, key_of(handle));
    KnownStream *stream = g_new(KnownStream, 1);
    *stream = (KnownStream){stream_order_add_stream(follower->order, !non_blocking),
                            old ? old->lane : 0, non_blocking};
    g_hash_table_insert(follower->streams, key_of(handle), stream);
    return stream;
}

static KnownStream stream_of(Follower *follower, const Call *call) {
    guint64 handle = call->log.stream;
    if (call->kind == CALL_LIBRARY)
        handle = (guintptr)g_hash_table_lookup(follower->libraries, key_of(call->log.handle));
    if (handle <= HANDLE_LEGACY || call_takes(call, 'Q')) return (KnownStream){STREAM_LEGACY};
    if (handle == LOG_STREAM_PER_THREAD) handle += call->log.thread;
    KnownStream *stream = g_hash_table_lookup(follower->streams, key_of(handle));
    if (!stream) stream = add_stream(follower, handle, false);
    // Streams past the limit share lanes on the timeline, though not their order.
    if (!stream->lane) stream->lane = 1 + follower->lanes++ % LIMIT_STREAMS;
    return *stream;
}

static void follow_settings(Follower *follower, const Call *call) {
    void *handle = key_of(call->log.handle);
    if (call_takes(call, 'Q'))
        add_stream(follower, call->log.stream, call->log.value & cudaStreamNonBlocking);
    if (call->kind == CALL_ORDER && handle)
        g_hash_table_insert(follower->libraries, handle, key_of(call->log.stream));
    if (call->kind == CALL_SETTING && call->log.value)
        g_hash_table_add(follower->on_device, handle);
    if (call->kind == CALL_DESTROY) g_hash_table_remove(follower->libraries, handle);
    if (call->kind == CALL_DESTROY || (call->kind == CALL_SETTING && !call->log.value))
        g_hash_table_remove(follower->on_device, handle);
}

static void follow_recording(Follower *follower, const Call *call, StreamId stream) {
    void *event = key_of(call->log.event);
    g_hash_table_insert(follower->serials, event,
                        key_of(stream_order_add(follower->order, stream)));
    g_hash_table_remove(follower->in_graphs, event);
}

// The log does not say which graph holds an event's node, so any launch is taken to record it.
static void follow_graph(Follower *follower, const Call *call, StreamId stream) {
    Serial before = serial_of(follower, call->log.handle);
    void *launch = key_of(stream_order_add_after(follower->order, stream, before));
    g_hash_table_insert(follower->serials, key_of(call->log.handle), launch);
    GHashTableIter events;
    void *event = NULL;
    g_hash_table_iter_init(&events, follower->in_graphs);
    while (g_hash_table_iter_next(&events, &event, NULL))
        g_hash_table_insert(follower->serials, event, launch);
}

static void follow_transfer(Follower *follower, Call *call, StreamId stream) {
    Transfer transfer = memory_transfer_of(follower->history, call);
    Serial serial = stream_order_add(follower->order, stream);
    stream_order_wait_transfer(follower->order, serial, transfer_wait(transfer));
    call->staged = transfer.from == MEMORY_PAGEABLE;
}

static void follow_work(Follower *follower, const Call *call, StreamId stream) {
    Serial serial = stream_order_add(follower->order, stream);
    bool answers = call_takes(call, 'R') &&
                   !g_hash_table_contains(follower->on_device, key_of(call->log.handle));
    if (answers || call_is_wait(call)) stream_order_wait(follower->order, serial);
}

static void follow_host_call(Follower *follower, const Call *call) {
    StreamOrder *order = follower->order;
    stream_order_add(order, STREAM_HOST);
    follow_settings(follower, call);
    bool frees_nothing = call->kind == CALL_FREE && !call->log.target;
    if (call_is_wait(call) && !call_takes(call, 'e')) stream_order_wait_all(order);
    if (call_takes(call, 'W') && !frees_nothing) stream_order_wait_all(order);
    if (call_is_wait(call) || call->kind == CALL_ELAPSED) {
        stream_order_wait(order, serial_of(follower, call->log.event));
        stream_order_wait(order, serial_of(follower, call->log.other_event));
    }
}

static void follow(Follower *follower, Call *call, StreamId stream) {
    bool transfers = call->kind == CALL_COPY || call->kind == CALL_MEMSET;
    bool in_stream = call_takes(call, 'q') && (call_is_wait(call) || call->kind == CALL_FREE);
    if (call->kind == CALL_RECORD) {
        follow_recording(follower, call, stream);
    } else if (call->kind == CALL_ORDER && call_takes(call, 'e')) {
        stream_order_add_after(follower->order, stream, serial_of(follower, call->log.event));
    } else if (call->kind == CALL_GRAPH) {
        follow_graph(follower, call, stream);
    } else if ((transfers && call->log.bytes) || call->kind == CALL_OPAQUE) {
        follow_transfer(follower, call, stream);
    } else if (call->works || in_stream) {
        follow_work(follower, call, stream);
    } else {
        follow_host_call(follower, call);
    }
}

static bool makes_event_node(const Call *call) {
    if (call->site->log.function == FUNCTION_cudaGraphAddEventRecordNode) return true;
    return call->kind == CALL_RECORD && call->log.value == cudaEventRecordExternal;
}

static void take_call(Follower *follower, Call *call) {
    if (makes_event_node(call)) g_hash_table_add(follower->in_graphs, key_of(call->log.event));
    if (call->log.capturing) {
        stream_order_add(follower->order, STREAM_HOST);
        if (!call->log.error) follow_settings(follower, call);
        return;
    }
    KnownStream stream = stream_of(follower, call);
    call->lane = stream.lane;
    call->non_blocking = stream.non_blocking;
    // A wait that reports a kernel's fault has still waited.
    if (call->log.error && call->kind != CALL_WAIT) {
        stream_order_add(follower->order, STREAM_HOST);
    } else {
        follow(follower, call, stream.id);
    }
}

void queues_follow(History *history) {
    StreamOrder *order = history->order = stream_order_new();
    g_autoptr(GHashTable) streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) libraries = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) on_device = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) serials = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) in_graphs = g_hash_table_new(NULL, NULL);
    Follower follower = {history, order, streams, libraries, on_device, serials, in_graphs};
    FOR_EACH_CALL(call, history) take_call(&follower, call);
    history->lane_count = 1 + MIN(follower.lanes, LIMIT_STREAMS);
    FOR_EACH_CALL(call, history) {
        Serial waited = stream_order_waited_at(order, (Serial)(call - history->calls) + 1);
        if (waited && call->works && !call->log.error) call->waited_by = (int)waited - 1;
    }
}
