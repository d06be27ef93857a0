// Work follows earlier work in four ways, and each is stored so that adding stays cheap:
//
//   its own stream      the two have the same `stream`
//   a wait by the host  the earlier one is stamped with the moment of the wait
//   the legacy stream   the earlier one is stamped with the first legacy work that follows it
//   events              the later one has a clock: the last work that it follows in each stream
//
// Work is stamped once in each way. A clock leaves out what the stamps already say, and is shared
// with the rest of its stream until the next event.
#include "model/stream_order.h"

// The driver takes this much of a pageable buffer at once. For more it waits for the stream.
enum { STAGED_BYTES = 64 * 1024 };

typedef enum { STAMP_HOST, STAMP_LEGACY, STAMP_COUNT } StampKind;

typedef struct {
    StreamId stream;
    Serial previous; // In its stream.
    Serial legacy;   // The last work of the legacy stream that it follows, or is.
    Serial stamps[STAMP_COUNT];
    guint32 clock;  // Where its serials start in `clocks`. A 0 ends them.
    guint32 launch; // For a graph's node, its place in `launches`, from 1.
} OrderedWork;

typedef struct {
    bool blocking;
    Serial last;
    Serial latest_seen; // While a clock is being made; otherwise 0.
} OrderedStream;

typedef struct {
    StreamOrder *graph;
    Serial base;
} GraphLaunch;

struct StreamOrder {
    GArray *works; // By serial. The one at 0 stands for none.
    GArray *streams, *clocks, *launches;
    GArray *ahead_of_legacy; // The blocking streams that have had work since the legacy one did.
    GArray *scratch;         // Of Serial.
    Serial all_waited;       // The newest serial at the last wait for everything.
};

static OrderedWork *work_at(const StreamOrder *order, Serial serial) {
    g_assert(serial < order->works->len);
    return &g_array_index(order->works, OrderedWork, serial);
}

static OrderedStream *stream_at(const StreamOrder *order, StreamId stream) {
    g_assert(stream < order->streams->len);
    return &g_array_index(order->streams, OrderedStream, stream);
}

static const Serial *clock_of(const StreamOrder *order, const OrderedWork *work) {
    return &g_array_index(order->clocks, Serial, work->clock);
}

static Serial newest(const StreamOrder *order) {
    return order->works->len - 1;
}

static void append(GArray *serials, Serial serial) {
    g_array_append_val(serials, serial);
}

static void graph_launch_clear(void *launch) {
    stream_order_unref(((GraphLaunch *)launch)->graph);
}

StreamOrder *stream_order_new(void) {
    StreamOrder *order = g_rc_box_new(StreamOrder);
    *order = (StreamOrder){
        .works = g_array_new(false, true, sizeof(OrderedWork)),
        .streams = g_array_new(false, true, sizeof(OrderedStream)),
        .clocks = g_array_new(false, true, sizeof(Serial)),
        .launches = g_array_new(false, false, sizeof(GraphLaunch)),
        .ahead_of_legacy = g_array_new(false, false, sizeof(StreamId)),
        .scratch = g_array_new(false, false, sizeof(Serial)),
    };
    g_array_set_size(order->works, 1);
    g_array_set_size(order->streams, STREAM_HOST + 1);
    g_array_set_size(order->clocks, 1);
    g_array_set_clear_func(order->launches, graph_launch_clear);
    return order;
}

static void stream_order_clear(void *data) {
    StreamOrder *order = data;
    g_array_unref(order->works);
    g_array_unref(order->streams);
    g_array_unref(order->clocks);
    g_array_unref(order->launches);
    g_array_unref(order->ahead_of_legacy);
    g_array_unref(order->scratch);
}

void stream_order_unref(StreamOrder *order) {
    if (order) g_rc_box_release_full(order, stream_order_clear);
}

// ---- Stamps ----

static void append_clock(const StreamOrder *order, GArray *serials, const OrderedWork *work) {
    for (const Serial *entry = clock_of(order, work); *entry; entry++) append(serials, *entry);
}

static void append_followed(const StreamOrder *order, GArray *serials, Serial serial) {
    const OrderedWork *work = work_at(order, serial);
    append(serials, work->previous);
    if (work->legacy != serial) append(serials, work->legacy);
    if (work->clock != work_at(order, work->previous)->clock) append_clock(order, serials, work);
}

// Stamps all that a piece of work follows with the newest serial, unless it has that stamp already.
static void stamp_followed(StreamOrder *order, Serial serial, StampKind kind) {
    GArray *stack = order->scratch;
    append_followed(order, stack, serial);
    while (stack->len) {
        Serial next = g_array_index(stack, Serial, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        if (!next || work_at(order, next)->stamps[kind]) continue;
        work_at(order, next)->stamps[kind] = newest(order);
        append_followed(order, stack, next);
    }
}

static void stamp(StreamOrder *order, Serial serial, StampKind kind) {
    if (!serial || work_at(order, serial)->stamps[kind]) return;
    work_at(order, serial)->stamps[kind] = newest(order);
    stamp_followed(order, serial, kind);
}

static bool stamps_put_before(const OrderedWork *earlier, const OrderedWork *later, Serial serial) {
    Serial waited = earlier->stamps[STAMP_HOST], legacy = earlier->stamps[STAMP_LEGACY];
    return (waited && waited < serial) || (legacy && legacy <= later->legacy);
}

// ---- Queueing ----

// Makes the newest work's clock from the serials in `scratch`: the latest of each stream that is
// news to it.
static void make_clock(StreamOrder *order) {
    OrderedWork *work = work_at(order, newest(order));
    const Serial *seen = (const Serial *)order->scratch->data;
    for (guint i = 0; i < order->scratch->len; i++) {
        OrderedStream *stream = stream_at(order, work_at(order, seen[i])->stream);
        stream->latest_seen = MAX(stream->latest_seen, seen[i]);
    }
    work->clock = order->clocks->len;
    for (guint i = 0; i < order->scratch->len; i++) {
        const OrderedWork *other = work_at(order, seen[i]);
        OrderedStream *stream = stream_at(order, other->stream);
        if (seen[i] != stream->latest_seen) continue;
        stream->latest_seen = 0;
        if (other->stream != work->stream && !stamps_put_before(other, work, newest(order)))
            append(order->clocks, seen[i]);
    }
    append(order->clocks, 0);
    g_array_set_size(order->scratch, 0);
}

// A legacy work's clock has only what is new to the stream, since its stamps stand for the rest.
static void join_legacy(StreamOrder *order, const Serial *after, size_t count) {
    work_at(order, newest(order))->legacy = newest(order);
    for (size_t i = 0; i < count; i++) append(order->scratch, after[i]);
    for (guint i = 0; i < order->ahead_of_legacy->len; i++) {
        StreamId stream = g_array_index(order->ahead_of_legacy, StreamId, i);
        append(order->scratch, stream_at(order, stream)->last);
    }
    g_array_set_size(order->ahead_of_legacy, 0);
    if (order->scratch->len) make_clock(order);
    stamp(order, newest(order), STAMP_LEGACY);
}

static void join_stream(StreamOrder *order, const Serial *after, size_t count) {
    OrderedWork *work = work_at(order, newest(order));
    const OrderedWork *previous = work_at(order, work->previous);
    work->legacy = previous->legacy;
    work->clock = previous->clock;
    if (stream_at(order, work->stream)->blocking) {
        work->legacy = stream_at(order, STREAM_LEGACY)->last;
        if (work->previous <= work->legacy) append(order->ahead_of_legacy, work->stream);
    }
    if (!count) return;
    append_clock(order, order->scratch, previous);
    for (size_t i = 0; i < count; i++) {
        const OrderedWork *event = work_at(order, after[i]);
        work->legacy = MAX(work->legacy, event->legacy);
        append(order->scratch, after[i]);
        if (event->stream != STREAM_LEGACY) append_clock(order, order->scratch, event);
    }
    make_clock(order);
}

static Serial add(StreamOrder *order, StreamId stream, const Serial *after, size_t count) {
    OrderedWork work = {.stream = stream, .previous = stream_at(order, stream)->last};
    g_array_append_val(order->works, work);
    if (stream == STREAM_LEGACY) {
        join_legacy(order, after, count);
    } else {
        join_stream(order, after, count);
    }
    if (stream == STREAM_HOST) stamp(order, newest(order), STAMP_HOST);
    stream_at(order, stream)->last = newest(order);
    return newest(order);
}

StreamId stream_order_add_stream(StreamOrder *order, bool blocking) {
    OrderedStream stream = {.blocking = blocking};
    g_array_append_val(order->streams, stream);
    return order->streams->len - 1;
}

Serial stream_order_add(StreamOrder *order, StreamId stream) {
    return add(order, stream, NULL, 0);
}

Serial stream_order_add_after(StreamOrder *order, StreamId stream, Serial event) {
    return add(order, stream, &event, event != 0);
}

// A node goes on from one that it follows where it can, so a graph has about a stream to a branch.
Serial stream_order_add_node(StreamOrder *graph, const Serial *after, size_t count) {
    for (size_t i = 0; i < count; i++) {
        StreamId stream = work_at(graph, after[i])->stream;
        if (stream_at(graph, stream)->last != after[i]) continue;
        return add(graph, stream, after, count > 1 ? count : 0);
    }
    return add(graph, stream_order_add_stream(graph, false), after, count);
}

// To all other work the nodes are a row in their stream. Only among themselves does the graph
// count.
Serial stream_order_add_graph(StreamOrder *order, StreamId stream, StreamOrder *graph) {
    GraphLaunch launch = {g_rc_box_acquire(graph), newest(order)};
    g_array_append_val(order->launches, launch);
    for (Serial node = 1; node <= newest(graph); node++)
        work_at(order, stream_order_add(order, stream))->launch = order->launches->len;
    return launch.base;
}

// ---- The host's waits ----

void stream_order_wait(StreamOrder *order, Serial work) {
    stamp(order, work, STAMP_HOST);
}

void stream_order_wait_all(StreamOrder *order) {
    while (order->all_waited < newest(order)) stamp(order, ++order->all_waited, STAMP_HOST);
}

static bool is_hosts(MemoryKind kind) {
    return kind == MEMORY_PINNED || kind == MEMORY_PAGEABLE;
}

// These are the rules of the runtime's page on "API synchronization behavior". The last bytes of a
// plain cudaMemcpy from pageable memory may be under way too, but no course or sample waits for
// them.
TransferWait transfer_wait(Transfer transfer) {
    if (transfer.to == MEMORY_DEVICE && transfer.from == MEMORY_DEVICE)
        return TRANSFER_RETURNS_AT_ONCE;
    if (!transfer.async || transfer.to == MEMORY_PAGEABLE) return TRANSFER_WAITS_TO_END;
    if (is_hosts(transfer.to) && is_hosts(transfer.from)) return TRANSFER_WAITS_TO_END;
    if (transfer.from == MEMORY_PAGEABLE && transfer.bytes > STAGED_BYTES)
        return TRANSFER_WAITS_ITS_TURN;
    return TRANSFER_RETURNS_AT_ONCE;
}

void stream_order_wait_transfer(StreamOrder *order, Serial work, TransferWait wait) {
    if (wait == TRANSFER_WAITS_ITS_TURN) stamp_followed(order, work, STAMP_HOST);
    if (wait == TRANSFER_WAITS_TO_END) stream_order_wait(order, work);
}

// ---- Questions ----

bool stream_order_precedes(const StreamOrder *order, Serial earlier, Serial later) {
    if (earlier >= later) return false;
    const OrderedWork *first = work_at(order, earlier), *second = work_at(order, later);
    if (first->launch && first->launch == second->launch) {
        const GraphLaunch *launch = &g_array_index(order->launches, GraphLaunch, first->launch - 1);
        return stream_order_precedes(launch->graph, earlier - launch->base, later - launch->base);
    }
    if (!earlier || first->stream == second->stream) return true;
    if (stamps_put_before(first, second, later)) return true;
    for (const Serial *entry = clock_of(order, second); *entry; entry++) {
        if (work_at(order, *entry)->stream == first->stream) return earlier <= *entry;
    }
    return false;
}

bool stream_order_is_waited_for(const StreamOrder *order, Serial work) {
    return !work || stream_order_waited_at(order, work);
}

Serial stream_order_waited_at(const StreamOrder *order, Serial work) {
    return work_at(order, work)->stamps[STAMP_HOST];
}

StreamId stream_order_stream(const StreamOrder *order, Serial work) {
    return work_at(order, work)->stream;
}
