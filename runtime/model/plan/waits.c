#include "model/plan/waits.h"

static bool is_pinned(const Plan *plan, const Op *op) {
    return plan->pinned || json_flag(op->json, "pinned");
}

bool op_is_pageable_async(const Plan *plan, const Op *op) {
    return op_traits(op->kind)->transfers && op->stream != 0 && !is_pinned(plan, op);
}

Transfer op_transfer(const Plan *plan, const Op *op) {
    MemoryKind host = is_pinned(plan, op) ? MEMORY_PINNED : MEMORY_PAGEABLE;
    Transfer transfer = {MEMORY_DEVICE, MEMORY_DEVICE, (guint64)op_copy_bytes(plan, op),
                         .async = op->stream != 0};
    if (op->kind == OP_COPY_IN) transfer.from = host;
    if (op->kind == OP_COPY_OUT) transfer.to = host;
    return transfer;
}

TransferWait op_transfer_wait(const Plan *plan, const Op *op) {
    return transfer_wait(op_transfer(plan, op));
}

Ordering op_ordering(const Op *op) {
    int ordering = op->kind == OP_CALL ? json_int(op->json, "ordering") : ORDERING_NONE;
    return ordering > 0 && ordering <= ORDERING_AWAIT_ALL ? (Ordering)ordering : ORDERING_NONE;
}

// `events` has the last recording of each.
static Serial add_ordering(StreamOrder *order, const Op *op, StreamId stream, GHashTable *events) {
    Ordering ordering = op_ordering(op);
    void *event = GINT_TO_POINTER(json_int(op->json, "event"));
    Serial recorded = GPOINTER_TO_UINT(g_hash_table_lookup(events, event));
    if (ordering == ORDERING_FOLLOW) return stream_order_add_after(order, stream, recorded);
    bool queues = ordering == ORDERING_RECORD || ordering == ORDERING_AWAIT_STREAM;
    Serial serial = stream_order_add(order, queues ? stream : STREAM_HOST);
    if (ordering == ORDERING_RECORD) g_hash_table_insert(events, event, GUINT_TO_POINTER(serial));
    if (ordering == ORDERING_AWAIT_EVENT) stream_order_wait(order, recorded);
    if (ordering == ORDERING_AWAIT_STREAM) stream_order_wait(order, serial);
    if (ordering == ORDERING_AWAIT_ALL) stream_order_wait_all(order);
    return serial;
}

StreamOrder *plan_stream_order(const Plan *plan) {
    StreamOrder *order = stream_order_new();
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    StreamId streams[LIMIT_STREAMS + 1] = {STREAM_LEGACY};
    const Op *graph = NULL;
    FOR_EACH_OP (op, plan->program) {
        const OpTraits *traits = op_traits(op->kind);
        if (op->kind == OP_GRAPH) graph = op;
        const Op *queued = graph && op <= graph + graph->body ? graph : op;
        StreamId *stream = &streams[queued->stream];
        if (queued->stream && *stream == STREAM_LEGACY)
            *stream = stream_order_add_stream(order, !json_flag(queued->json, "non_blocking"));
        bool queues = traits->works || (traits->marks && plan->events);
        Serial serial =
            queues ? stream_order_add(order, *stream) : add_ordering(order, op, *stream, events);
        g_assert(serial == plan_serial(plan, op));
        if (traits->transfers)
            stream_order_wait_transfer(order, serial, op_transfer_wait(plan, op));
        if (traits->blocks == BLOCKS_ALWAYS) stream_order_wait_all(order);
    }
    return order;
}

Serial plan_serial(const Plan *plan, const Op *op) {
    g_assert(plan_has_in_program(plan, op));
    return (Serial)(op - plan->program.ops) + 1;
}

static bool has_ended(const Plan *plan, const StreamOrder *order, const Op *work, const Op *mark) {
    return stream_order_precedes(order, plan_serial(plan, work), plan_serial(plan, mark));
}

static bool marks(const Op *op, OpKind kind, int watch) {
    bool ours = op->watch == watch || (watch == WATCH_KERNEL && op->watch >= WATCH_LABEL);
    return op->kind == kind && ours;
}

bool plan_unwaited(const Plan *plan, int watch) {
    // An event is stamped behind the work, so it needs no wait.
    if (plan->events || (watch != WATCH_TOTAL && !watch_is_kernel(watch))) return false;
    g_autoptr(StreamOrder) order = plan_stream_order(plan);
    const Op *oldest = plan->program.ops;
    FOR_EACH_OP (op, plan->program) {
        if (!marks(op, OP_STOP, watch)) continue;
        while (oldest < op && has_ended(plan, order, oldest, op)) oldest++;
        if (oldest < op) return true;
    }
    return false;
}

static const Op *stop_after(const Plan *plan, const Op *start, int watch) {
    const Op *stop = start, *last = plan->program.ops + plan->program.count - 1;
    while (stop < last && !marks(stop, OP_STOP, watch)) stop++;
    return stop;
}

const Op *plan_backlog(const Plan *plan, int watch) {
    // The start event is stamped behind the earlier work too, so events leave it out.
    if (plan->events) return NULL;
    g_autoptr(StreamOrder) order = plan_stream_order(plan);
    const Op *last_work[LIMIT_STREAMS + 1] = {0};
    FOR_EACH_OP (op, plan->program) {
        if (op_traits(op->kind)->works) last_work[op->stream] = op;
        if (!marks(op, OP_START, watch)) continue;
        for (size_t stream = 0; stream < G_N_ELEMENTS(last_work); stream++) {
            const Op *work = last_work[stream];
            if (!work || work->kind != OP_LAUNCH || work->watch != WATCH_NONE) continue;
            if (has_ended(plan, order, work, op)) continue;
            if (has_ended(plan, order, work, stop_after(plan, op, watch))) return work;
        }
    }
    return NULL;
}
