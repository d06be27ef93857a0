#include "model/plan/waits.h"

#include <string.h>

// The last op in each stream that the CPU has not seen end.
typedef struct {
    const Op *running[LIMIT_STREAMS + 1];
} Queues;

bool op_is_pageable_async(const Plan *plan, const Op *op) {
    return op_traits(op->kind)->transfers && op->stream != 0 && !plan->pinned &&
           !json_flag(op->json, "pinned");
}

static void queues_take(Queues *queues, const Plan *plan, const Op *op) {
    const OpTraits *traits = op_traits(op->kind);
    if (op_blocks(op)) {
        *queues = (Queues){0};
    } else if (op->kind == OP_COPY_OUT && op_is_pageable_async(plan, op)) {
        // The driver itself moves the last piece into pageable memory, so the call returns only
        // when its stream has drained, and that stream waited for the default one.
        queues->running[op->stream] = queues->running[0] = NULL;
    } else if (traits->returns_early || (traits->works && op->stream != 0)) {
        queues->running[op->stream] = op;
    }
}

static bool queues_are_busy(const Queues *queues) {
    return memcmp(queues, &(Queues){0}, sizeof *queues) != 0;
}

static bool marks(const Op *op, OpKind kind, int watch) {
    bool ours = op->watch == watch || (watch == WATCH_KERNEL && op->watch >= WATCH_LABEL);
    return op->kind == kind && ours;
}

bool plan_unwaited(const Plan *plan, int watch) {
    // An event is stamped behind the work, so it needs no wait.
    if (plan->events || (watch != WATCH_TOTAL && !watch_is_kernel(watch))) return false;
    Queues queues = {0};
    FOR_EACH_OP (op, plan->program) {
        queues_take(&queues, plan, op);
        if (marks(op, OP_STOP, watch) && queues_are_busy(&queues)) return true;
    }
    return false;
}

static const Op *untimed_among(const Queues *queues) {
    for (size_t stream = 0; stream < G_N_ELEMENTS(queues->running); stream++) {
        const Op *op = queues->running[stream];
        if (op && op->kind == OP_LAUNCH && op->watch == WATCH_NONE) return op;
    }
    return NULL;
}

const Op *plan_backlog(const Plan *plan, int watch) {
    // The start event is stamped behind the earlier work too, so events leave it out.
    if (plan->events) return NULL;
    Queues queues = {0};
    const Op *ahead = NULL;
    FOR_EACH_OP (op, plan->program) {
        if (marks(op, OP_START, watch)) ahead = untimed_among(&queues);
        if (marks(op, OP_STOP, watch)) ahead = NULL;
        // Any copy on the default stream waits for what is ahead of it, though one that goes in may
        // return before its own bytes arrive.
        bool waits = op_blocks(op) || (op_traits(op->kind)->transfers && op->stream == 0);
        if (ahead && waits) return ahead;
        if (waits) queues = (Queues){0};
        queues_take(&queues, plan, op);
    }
    return NULL;
}
