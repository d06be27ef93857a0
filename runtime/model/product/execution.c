#include "model/product/execution.h"

#include "model/product/queue.h"
#include "model/product/traced_work.h"

static const OpTiming *timing_of(const Execution *execution, const Op *op) {
    return &execution->ops[op - execution->plan->program.ops];
}

void execution_add_stopwatches(const Execution *execution, Times *times) {
    const Plan *plan = execution->plan;
    gint64 started_ns[WATCH_COUNT] = {0}, sums_ns[WATCH_COUNT] = {0};
    bool stopped[WATCH_COUNT] = {false};
    FOR_EACH_OP (op, plan->program) {
        const OpTiming *timing = timing_of(execution, op);
        gint64 now_ns = plan->events ? timing->event_ns : timing->began_ns;
        if (op->kind == OP_START) started_ns[op->watch] = now_ns;
        if (op->kind != OP_STOP || timing->skipped) continue;
        sums_ns[op->watch] += now_ns - started_ns[op->watch];
        stopped[op->watch] = true;
        if (op->watch < WATCH_LABEL) continue;
        sums_ns[WATCH_KERNEL] += now_ns - started_ns[op->watch];
        stopped[WATCH_KERNEL] = true;
    }
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        if (stopped[watch]) times_add(times, COLUMN_STOPWATCH, watch, sums_ns[watch]);
    }
}

bool execution_op_worked(const Execution *execution, const Op *op) {
    const OpTraits *traits = op_traits(op->kind);
    return (traits->works || traits->launches) && !timing_of(execution, op)->refused;
}

BusySpan execution_span(const Execution *execution, int place, gint64 start_ns, gint64 end_ns) {
    const Op *op = &execution->plan->program.ops[place];
    // Events time a graph as a whole, and it counts as its first launch does.
    int watch = op->kind == OP_GRAPH ? op[1].watch : op->watch;
    return (BusySpan){{place, start_ns, end_ns}, watch};
}

static int by_start(const void *first, const void *second) {
    const TracedWork *a = first, *b = second;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

// A first launch also brings the copies with which the driver loads its code, and the driver may do
// a memset or a device copy with a kernel.
static bool is_own_work(const Op *op, const TracedWork *work) {
    bool runs_own_kernels = op->kind == OP_LAUNCH || op->kind == OP_GRAPH;
    return !runs_own_kernels || work->is_kernel;
}

// A program's own call of a library, or a copy of no bytes, may give the GPU nothing to do.
static int least_records(const Execution *execution, const Op *op) {
    if (!execution_op_worked(execution, op)) return 0;
    if (execution->plan->captured && op->kind != OP_LAUNCH) return 0;
    return MAX(op->body, 1);
}

// Gives each record to the op whose call asked for it. False if some op's work is missing.
static bool match(const Execution *execution, GArray *traced, GArray *spans) {
    OpList program = execution->plan->program;
    g_autofree int *records = g_new0(int, (gsize)program.count + 1);
    g_array_sort(traced, by_start);
    for (guint i = 0; i < traced->len; i++) {
        const TracedWork *work = &g_array_index(traced, TracedWork, i);
        if (work->tag > (guint64)program.count) continue;
        int place = (int)work->tag - 1;
        const Op *op = &program.ops[place];
        if (!execution_op_worked(execution, op) || !is_own_work(op, work)) continue;
        // One call asks for all of a graph's kernels, and they run in the order of its body.
        records[place]++;
        int within = MIN(records[place], op->body);
        BusySpan span = execution_span(execution, place + within, work->start_ns, work->end_ns);
        g_array_append_val(spans, span);
    }
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        if (records[i] < least_records(execution, &program.ops[i])) return false;
    }
    return true;
}

// The two clocks are matched to within some microseconds. No work can start before the call that
// asked for it.
static void remove_skew(const Execution *execution, GArray *spans) {
    gint64 skew_ns = 0;
    for (guint i = 0; i < spans->len; i++) {
        const Interval *work = &g_array_index(spans, BusySpan, i).interval;
        skew_ns = MAX(skew_ns, execution->ops[work->op].began_ns - work->start_ns);
    }
    for (guint i = 0; i < spans->len; i++) {
        Interval *work = &g_array_index(spans, BusySpan, i).interval;
        work->start_ns += skew_ns;
        work->end_ns += skew_ns;
    }
}

// Looks at each stretch of launches that has no wait in it.
static FullQueue find_full_queue(const Execution *execution, const GArray *spans) {
    OpList program = execution->plan->program;
    g_autofree gint64 *done_ns = g_new0(gint64, (gsize)program.count + 1);
    g_autofree QueuedCall *calls = g_new(QueuedCall, (gsize)program.count + 1);
    for (guint i = 0; i < spans->len; i++) {
        const Interval *work = &g_array_index(spans, BusySpan, i).interval;
        done_ns[work->op] = work->end_ns;
    }
    int count = 0;
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        const Op *op = &program.ops[i];
        const OpTiming *call = &execution->ops[i];
        if (op_traits(op->kind)->launches && !call->refused)
            calls[count++] = (QueuedCall){i, call->began_ns, call->ended_ns, done_ns[i + op->body]};
        if (!op_blocks(op)) continue;
        FullQueue queue = queue_find(calls, count, call->ended_ns);
        if (queue.launches) return queue;
        count = 0;
    }
    return queue_find(calls, count, execution->drained_ns);
}

static void set_timeline(const Execution *execution, const GArray *spans, Trace *trace) {
    OpList program = execution->plan->program;
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Interval));
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        const OpTiming *timing = &execution->ops[i];
        bool marks = op_traits(program.ops[i].kind)->marks;
        Interval call = {i, timing->began_ns, marks ? timing->began_ns : timing->ended_ns};
        if (!timing->skipped) g_array_append_val(calls, call);
    }
    busy_set_timeline(trace, calls, spans);
    trace->queue = find_full_queue(execution, spans);
}

bool execution_add_trace(const Execution *execution, GArray *traced, Times *times) {
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(BusySpan));
    if (!match(execution, traced, spans)) return traced->len > 0;
    remove_skew(execution, spans);
    busy_add_sample(times, spans);
    set_timeline(execution, spans, &times->trace);
    return true;
}

void execution_set_calls(const Execution *execution, Trace *trace) {
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(BusySpan));
    set_timeline(execution, none, trace);
}
