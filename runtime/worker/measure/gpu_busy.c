#include "worker/measure/gpu_busy.h"

#include "base/units.h"
#include "worker/measure/gpu_memory.h"
#include "worker/measure/gpu_program.h"
#include "worker/measure/gpu_timeline.h"

enum { GATE_MOST_MS = 200 };

static int by_start(const void *first, const void *second) {
    const Interval *a = first, *b = second;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

// Events time a graph as a whole, and it counts as its first launch does.
static bool counts_towards(const Op *op, int watch) {
    return op_counts_towards(op->kind == OP_GRAPH ? op + 1 : op, watch);
}

// Work that overlaps counts once. `work` is in order of its starts.
static void add_unions(const Plan *plan, const GArray *work, bool with_total, Times *times) {
    for (int watch = WATCH_COPY_IN; watch < plan_watch_count(plan); watch++) {
        gint64 busy_ns = 0, reached_ns = G_MININT64;
        for (guint i = 0; i < work->len; i++) {
            const Interval *span = &g_array_index(work, Interval, i);
            if (!counts_towards(&plan->program.ops[span->op], watch)) continue;
            busy_ns += MAX(span->end_ns - MAX(span->start_ns, reached_ns), 0);
            reached_ns = MAX(reached_ns, span->end_ns);
        }
        if (reached_ns > G_MININT64 && (with_total || watch != WATCH_TOTAL))
            times_add(times, COLUMN_BUSY, watch, busy_ns);
    }
}

// Whether a record is the op's own work. A first launch also brings the copies with which the
// driver loads its code, and the driver may do a memset or a device copy with a kernel.
static bool is_own_work(const Op *op, const Activity *activity) {
    bool runs_own_kernels = op->kind == OP_LAUNCH || op->kind == OP_GRAPH;
    return !runs_own_kernels || activity->is_kernel;
}

static bool should_have_worked(const Gpu *gpu, const Op *op) {
    const OpTraits *traits = op_traits(op->kind);
    return (traits->works || traits->launches) && !gpu_slot(gpu, op)->refusal;
}

// Gives each record to the op whose call asked for it. False if some op's work is missing.
static bool match(const Gpu *gpu, const GArray *activities, GArray *work) {
    OpList program = gpu->machine.data->plan->program;
    g_autofree int *records = g_new0(int, (gsize)program.count + 1);
    for (guint i = 0; i < activities->len; i++) {
        const Activity *activity = &g_array_index(activities, Activity, i);
        const Op *op = &program.ops[activity->tag];
        if (!should_have_worked(gpu, op) || !is_own_work(op, activity)) continue;
        // One call asks for all of a graph's kernels, and they run in the order of its body.
        records[activity->tag]++;
        int within = MIN(records[activity->tag], op->body);
        g_array_append_val(
            work, ((Interval){activity->tag + within, activity->start_ns, activity->end_ns}));
    }
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        const Op *op = &program.ops[i];
        if (should_have_worked(gpu, op) && records[i] < MAX(op->body, 1)) return false;
    }
    return true;
}

// Holds a stream until its work is all queued, so that the events around that work do not time the
// queueing.
static void CUDART_CB hold_stream(void *open) {
    gint64 start = clock_ns();
    while (!g_atomic_int_get((int *)open) && clock_ms_since(start) < GATE_MOST_MS) g_thread_yield();
}

static bool time_by_events(Gpu *gpu, const Op *op, gint64 *ns, GError **error) {
    cudaStream_t stream = gpu->streams[op->stream];
    const cudaEvent_t *events = gpu->busy_events;
    float ms = 0;
    // A pageable copy waits for its stream, and a library may, so neither can be gated.
    bool gated = op_traits(op->kind)->returns_early && op->kind != OP_LIBRARY;
    g_atomic_int_set(&gpu->gate_open, false);
    bool queued = (!gated || GPU(cudaLaunchHostFunc(stream, hold_stream, &gpu->gate_open))) &&
                  GPU(cudaEventRecord(events[0], stream)) && gpu_perform(gpu, op, error) &&
                  GPU(cudaEventRecord(events[1], stream));
    g_atomic_int_set(&gpu->gate_open, true);
    if (!queued || !GPU(cudaDeviceSynchronize()) ||
        !GPU(cudaEventElapsedTime(&ms, events[0], events[1])))
        return false;
    *ns = (gint64)((double)ms * 1e6);
    return true;
}

static bool trace_by_events(Gpu *gpu, const char *why, GArray *work, Times *times, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    // An ordinary run gives the CPU's lane, and takes the first launches, which a gate would hold
    // up.
    if (!gpu_execute(gpu, NOTE_CALLS, error)) return false;
    gpu_timeline(gpu, work, &times->trace);
    for (size_t i = 0; i < G_N_ELEMENTS(gpu->busy_events); i++) {
        if (!gpu->busy_events[i] && !GPU(cudaEventCreate(&gpu->busy_events[i]))) return false;
    }
    if (!gpu_restore(gpu, START_AS_PLANNED, error)) return false;
    gint64 now_ns = 0, ns = 0;
    for (int i = 0; i < plan->program.count; i += 1 + plan->program.ops[i].body) {
        const Op *op = &plan->program.ops[i];
        if (!should_have_worked(gpu, op)) continue;
        if (!time_by_events(gpu, op, &ns, error)) return false;
        g_array_append_val(work, ((Interval){i, now_ns, now_ns + ns}));
        now_ns += ns;
    }
    // One op ran at a time, so what streams would have overlapped is unknown.
    add_unions(plan, work, json_array_size(plan->streams) == 0, times);
    if (!times->untraced) times->untraced = g_strdup(why);
    return true;
}

bool gpu_trace(Gpu *gpu, Times *times, GError **error) {
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(Interval));
    if (!gpu->tracer) gpu->tracer = tracer_new();
    if (!gpu_restore(gpu, START_AS_PLANNED, error)) return false;
    if (ops_find(gpu->machine.data->plan->program, OP_GRAPH) && !tracer_takes_graphs(gpu->tracer))
        return trace_by_events(gpu, "CUPTI cannot trace graphs safely before CUDA 12.6", work,
                               times, error);
    if (!tracer_start(gpu->tracer))
        return trace_by_events(gpu, tracer_problem(gpu->tracer), work, times, error);
    // The first calls under CUPTI take half a millisecond longer, so a warm sample is the second
    // run of two. The first has no tags, so its records are left out.
    bool ready = !gpu->used ||
                 (gpu_execute(gpu, NOTE_CALLS, error) && gpu_restore(gpu, START_AS_PLANNED, error));
    bool ran = ready && gpu_execute(gpu, NOTE_TRACED, error);
    g_autoptr(GArray) activities = tracer_stop(gpu->tracer);
    if (!ran || !activities) return ran;
    // A sample with lost records is left out, never guessed at. With none at all, events take over.
    if (!match(gpu, activities, work)) {
        if (activities->len > 0) return true;
        tracer_give_up(gpu->tracer);
        return gpu_trace(gpu, times, error);
    }
    g_array_sort(work, by_start);
    add_unions(gpu->machine.data->plan, work, true, times);
    gpu_timeline(gpu, work, &times->trace);
    return true;
}
