#include "worker/measure/gpu_timeline.h"

#include "worker/measure/queue.h"

// A timeline shows no more calls than a screen can tell apart.
enum { TIMELINE_CALLS = 96 };

// The two clocks are matched to within some microseconds. No work can start before the call that
// asked for it.
static gint64 clock_skew(const Gpu *gpu, const GArray *work) {
    gint64 skew_ns = 0;
    for (guint i = 0; i < work->len; i++) {
        const Interval *span = &g_array_index(work, Interval, i);
        skew_ns = MAX(skew_ns, gpu->slots[span->op].began_ns - span->start_ns);
    }
    return skew_ns;
}

static bool is_full(const GArray *intervals) {
    return intervals && intervals->len >= TIMELINE_CALLS;
}

// Looks at each stretch of launches that has no wait in it.
static FullQueue find_full_queue(const Gpu *gpu, const GArray *work) {
    OpList program = gpu->machine.data->plan->program;
    g_autofree gint64 *done_ns = g_new0(gint64, (gsize)program.count + 1);
    g_autofree QueuedCall *calls = g_new(QueuedCall, (gsize)program.count + 1);
    for (guint i = 0; i < work->len; i++)
        done_ns[g_array_index(work, Interval, i).op] = g_array_index(work, Interval, i).end_ns;
    int count = 0;
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        const Op *op = &program.ops[i];
        const Slot *slot = &gpu->slots[i];
        if (op_traits(op->kind)->launches && !slot->refusal)
            calls[count++] = (QueuedCall){i, slot->began_ns, slot->ended_ns, done_ns[i + op->body]};
        if (!op_blocks(op)) continue;
        FullQueue queue = queue_find(calls, count, slot->ended_ns);
        if (queue.launches) return queue;
        count = 0;
    }
    return queue_find(calls, count, gpu->drained_ns);
}

void gpu_timeline(const Gpu *gpu, const GArray *work, Trace *trace) {
    OpList program = gpu->machine.data->plan->program;
    gint64 origin_ns = 0;
    int end = 0;
    trace_clear(trace);
    for (; end < program.count && !is_full(trace->calls); end += 1 + program.ops[end].body) {
        const Op *op = &program.ops[end];
        const Slot *slot = &gpu->slots[end];
        if (!gpu->host && (op->kind == OP_HOST || op->watch == WATCH_HOST)) continue;
        if (!origin_ns) origin_ns = slot->began_ns;
        trace_add(&trace->calls,
                  (Interval){end, slot->began_ns - origin_ns, slot->ended_ns - origin_ns});
    }
    trace->queue = find_full_queue(gpu, work);
    trace->partial = end < program.count;
    gint64 shift_ns = clock_skew(gpu, work) - origin_ns;
    for (guint i = 0; i < work->len; i++) {
        Interval span = g_array_index(work, Interval, i);
        trace->partial |= is_full(trace->work);
        if (span.op >= end || is_full(trace->work)) continue;
        trace_add(&trace->work,
                  (Interval){span.op, span.start_ns + shift_ns, span.end_ns + shift_ns});
    }
}
