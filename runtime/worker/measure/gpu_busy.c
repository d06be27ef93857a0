#include "worker/measure/gpu_busy.h"

#include "base/units.h"
#include "worker/measure/gpu_memory.h"
#include "worker/measure/gpu_program.h"
#include "worker/measure/tracer.h"

enum { GATE_MOST_MS = 200 };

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

static bool trace_by_events(Gpu *gpu, const char *why, Times *times, GError **error) {
    const Execution *execution = &gpu->execution;
    const Plan *plan = execution->plan;
    // An ordinary run gives the CPU's lane, and takes the first launches, which a gate would hold
    // up.
    if (!gpu_execute(gpu, NOTE_CALLS, error)) return false;
    execution_set_calls(execution, &times->trace);
    for (size_t i = 0; i < G_N_ELEMENTS(gpu->busy_events); i++) {
        if (!gpu->busy_events[i] && !GPU(cudaEventCreate(&gpu->busy_events[i]))) return false;
    }
    if (!gpu_restore(gpu, START_AS_PLANNED, error)) return false;
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(BusySpan));
    gint64 now_ns = 0, ns = 0;
    for (int i = 0; i < plan->program.count; i += 1 + plan->program.ops[i].body) {
        const Op *op = &plan->program.ops[i];
        if (!execution_op_worked(execution, op)) continue;
        if (!time_by_events(gpu, op, &ns, error)) return false;
        BusySpan span = execution_span(execution, i, now_ns, now_ns + ns);
        g_array_append_val(spans, span);
        now_ns += ns;
    }
    busy_add_sample(times, spans);
    // One op ran at a time, so what streams would have overlapped is unknown.
    if (json_array_size(plan->streams) > 0)
        g_clear_pointer(&times->samples_ns[COLUMN_BUSY][WATCH_TOTAL], g_array_unref);
    if (!times->untraced) times->untraced = g_strdup(why);
    return true;
}

static void queue_work(const TracedWork *work, void *queue) {
    g_async_queue_push(queue, g_memdup2(work, sizeof *work));
}

// NULL if any record was lost.
static GArray *take_work(Gpu *gpu) {
    bool whole = tracer_flush();
    g_autoptr(GArray) traced = g_array_new(false, false, sizeof(TracedWork));
    for (TracedWork *work; (work = g_async_queue_try_pop(gpu->traced)); g_free(work))
        g_array_append_vals(traced, work, 1);
    return whole ? g_steal_pointer(&traced) : NULL;
}

bool gpu_trace(Gpu *gpu, Times *times, GError **error) {
    if (!gpu_restore(gpu, START_AS_PLANNED, error)) return false;
    if (gpu->tracer_is_silent) return trace_by_events(gpu, TRACER_SILENT, times, error);
    bool has_graphs = ops_find(gpu->execution.plan->program, OP_GRAPH) != NULL;
    const char *problem = tracer_start(queue_work, gpu->traced, has_graphs);
    if (problem) return trace_by_events(gpu, problem, times, error);
    // The first calls under CUPTI take half a millisecond longer, so a warm sample is the second
    // run of two. The first has no tags, so its records are left out.
    bool ready = !gpu->used ||
                 (gpu_execute(gpu, NOTE_CALLS, error) && gpu_restore(gpu, START_AS_PLANNED, error));
    if (!ready || !gpu_execute(gpu, NOTE_TRACED, error)) return false;
    g_autoptr(GArray) traced = take_work(gpu);
    if (!traced || execution_add_trace(&gpu->execution, traced, times)) return true;
    gpu->tracer_is_silent = true;
    tracer_detach();
    return gpu_trace(gpu, times, error);
}
