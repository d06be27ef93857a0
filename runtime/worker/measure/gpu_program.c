#include "worker/measure/gpu_program.h"

#include "base/units.h"
#include "model/plan/arguments.h"
#include "worker/measure/call.h"
#include "worker/measure/gpu_code.h"
#include "worker/measure/gpu_memory.h"
#include "worker/measure/tracer.h"

static bool release_slots(Gpu *gpu, GError **error) {
    for (; gpu->slot_count > 0; gpu->slot_count--) {
        Slot *slot = &gpu->slots[gpu->slot_count - 1];
        g_clear_pointer(&slot->arguments, g_free);
        if (slot->graph && !GPU(cudaGraphExecDestroy(slot->graph))) return false;
        if (slot->event && !GPU(cudaEventDestroy(slot->event))) return false;
    }
    g_clear_pointer(&gpu->slots, g_free);
    g_clear_pointer(&gpu->execution.ops, g_free);
    return true;
}

static bool prepare_slot(Gpu *gpu, const Op *op, GError **error) {
    const Data *data = gpu->machine.data;
    const Plan *plan = data->plan;
    Slot *slot = gpu_slot(gpu, op);
    if (op_traits(op->kind)->marks) return !plan->events || GPU(cudaEventCreate(&slot->event));
    if (op->kind == OP_LAUNCH) {
        slot->kernel = report_kernel(data->report, op->name);
        slot->arguments = arguments_pack(plan, op, slot->kernel->signature, gpu->addresses);
    }
    if (op->kind != OP_LIBRARY) return true;
    slot->call = call_function(&gpu->library, plan, op);
    slot->arguments = call_arguments(&gpu->library, plan, op, gpu->addresses, NULL, error);
    return slot->arguments != NULL;
}

static bool gpu_load(Backend *machine, const Load *load, GError **error) {
    Gpu *gpu = (Gpu *)machine;
    const Plan *plan = machine->data->plan;
    if (gpu->context_error) return error_set(error, ERROR_LOST, "%s", gpu->context_error->message);
    g_clear_pointer(&gpu->host, host_free);
    if (!release_slots(gpu, error) || !gpu_code_take(gpu, load->kernels, error) ||
        !gpu_allocate(gpu, error))
        return false;
    if (!module_load(&gpu->library, load->library, error)) return false;
    // Stream 0 is the default stream, and graphs are captured on stream 1.
    size_t streams = MAX(json_array_size(plan->streams), ops_find(plan->program, OP_GRAPH) ? 1 : 0);
    for (size_t i = 1; i <= streams; i++) {
        if (!gpu->streams[i] && !GPU(cudaStreamCreate(&gpu->streams[i]))) return false;
    }
    gpu->slot_count = plan->program.count;
    gpu->slots = g_new0(Slot, (gsize)gpu->slot_count + 1);
    gpu->execution = (Execution){plan, g_new0(OpTiming, (gsize)gpu->slot_count + 1)};
    FOR_EACH_OP (op, plan->program) {
        if (!prepare_slot(gpu, op, error)) return false;
    }
    // Only events make the host code's time depend on the GPU. With the clock it is timed in a
    // process of its own.
    if (!plan->events || load->skips_host || !ops_find(plan->program, OP_HOST)) return true;
    gpu->host = host_new(machine->data, load->host_limit_s, error);
    return gpu->host != NULL;
}

static bool launch(Gpu *gpu, const Op *op, cudaStream_t stream, GError **error) {
    Slot *slot = gpu_slot(gpu, op);
    if (!slot->function && !gpu_code_resolve(gpu, op, error)) return false;
#define SHAPE                                                                                      \
    (unsigned)op->grid[0], (unsigned)op->grid[1], (unsigned)op->grid[2], (unsigned)op->block[0],   \
        (unsigned)op->block[1], (unsigned)op->block[2], (unsigned)op->shared
    CUresult result =
        op->cooperative
            ? gpu->driver.launch_cooperative(slot->function, SHAPE, stream, slot->arguments)
            : gpu->driver.launch(slot->function, SHAPE, stream, slot->arguments, NULL);
#undef SHAPE
    // A refusal leaves the context sound, and the program goes on as one that checks no errors
    // would.
    bool refused = result == CUDA_ERROR_INVALID_VALUE ||
                   result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                   result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    gpu->untouched &= refused;
    slot->refusal = refused ? result : CUDA_SUCCESS;
    return refused || gpu_check((cudaError_t)result, "cuLaunchKernel", error);
}

static bool capture(Gpu *gpu, const Op *op, GError **error) {
    cudaGraph_t graph = NULL;
    bool refused = false;
    for (const Op *body = op + 1; body <= op + op->body; body++) {
        if (!gpu_slot(gpu, body)->function && !gpu_code_resolve(gpu, body, error)) return false;
    }
    if (!GPU(cudaStreamBeginCapture(gpu->streams[1], cudaStreamCaptureModeThreadLocal)))
        return false;
    for (const Op *body = op + 1; body <= op + op->body && !refused; body++) {
        if (!launch(gpu, body, gpu->streams[1], error)) return false;
        refused = gpu_slot(gpu, body)->refusal != CUDA_SUCCESS;
    }
    cudaError_t ended = cudaStreamEndCapture(gpu->streams[1], &graph);
    if (refused) {
        gpu_slot(gpu, op)->refusal = CUDA_ERROR_INVALID_VALUE;
        (void)cudaGetLastError(); // The refusal spoilt the capture, and is reported for itself.
        return !graph || GPU(cudaGraphDestroy(graph));
    }
    return gpu_check(ended, "cudaStreamEndCapture", error) &&
           GPU(cudaGraphInstantiate(&gpu_slot(gpu, op)->graph, graph, 0)) &&
           GPU(cudaGraphDestroy(graph));
}

bool gpu_perform(Gpu *gpu, const Op *op, GError **error) {
    Slot *slot = gpu_slot(gpu, op);
    switch (op->kind) {
    case OP_WAIT:
    // Allocation is never timed, so all that is left of a free is that it waits.
    case OP_FREE: return GPU(cudaDeviceSynchronize());
    case OP_COPY_IN:
    case OP_COPY_OUT: return gpu_copy(gpu, op, error);
    case OP_COPY_DEVICE: return gpu_copy_on_device(gpu, op, error);
    case OP_MEMSET: return gpu_memset(gpu, op, error);
    case OP_LAUNCH: return launch(gpu, op, gpu->streams[op->stream], error);
    case OP_LIBRARY:
        gpu->untouched = false;
        slot->call(slot->arguments);
        return true;
    case OP_GRAPH:
        gpu->untouched = false;
        if (!slot->graph && !capture(gpu, op, error)) return false;
        return !slot->graph || GPU(cudaGraphLaunch(slot->graph, gpu->streams[op->stream]));
    case OP_START:
    case OP_STOP: return !slot->event || GPU(cudaEventRecord(slot->event, NULL));
    case OP_HOST:
    case OP_REFERENCE:
    case OP_SETUP:
    case OP_CONSTANT:
    case OP_ALLOCATE:
    case OP_EVENT:
    case OP_CALL:
    case OP_CLOCK: break;
    }
    return true;
}

static void note_omissions(Gpu *gpu) {
    OpList program = gpu->execution.plan->program;
    for (int i = 0; i < program.count; i++) {
        bool on_host = program.ops[i].kind == OP_HOST || program.ops[i].watch == WATCH_HOST;
        gpu->execution.ops[i].skipped = on_host && !gpu->host;
        gpu->execution.ops[i].refused = gpu->slots[i].refusal != CUDA_SUCCESS;
    }
}

bool gpu_execute(Gpu *gpu, Noting noting, GError **error) {
    OpList program = gpu->machine.data->plan->program;
    int host_calls = 0;
    gpu->load_ns = 0;
    gpu->used = true;
    for (int i = 0; i < program.count; i += 1 + program.ops[i].body) {
        const Op *op = &program.ops[i];
        OpTiming *timing = &gpu->execution.ops[i];
        bool marks = op_traits(op->kind)->marks;
        if (noting == NOTE_TRACED) tracer_tag((guint64)i + 1);
        if (marks || noting != NOTE_STOPWATCHES) timing->began_ns = clock_ns();
        if (op->kind == OP_HOST && gpu->host) host_call(gpu->host, host_calls++);
        if (!gpu_perform(gpu, op, error)) return false;
        if (!marks && noting != NOTE_STOPWATCHES) timing->ended_ns = clock_ns();
    }
    tracer_tag(0);
    bool drained = GPU(cudaDeviceSynchronize());
    gpu->execution.drained_ns = clock_ns();
    note_omissions(gpu);
    return drained;
}

// Each is measured from the one before, since a float of a long time would lose microseconds.
static bool read_events(Gpu *gpu, GError **error) {
    cudaEvent_t last = NULL;
    gint64 total_ns = 0;
    for (int i = 0; i < gpu->slot_count; i++) {
        cudaEvent_t event = gpu->slots[i].event;
        float ms = 0;
        if (!event) continue;
        if (last && !GPU(cudaEventElapsedTime(&ms, last, event))) return false;
        total_ns += (gint64)((double)ms * 1e6);
        gpu->execution.ops[i].event_ns = total_ns;
        last = event;
    }
    return true;
}

static bool read_stopwatches(Gpu *gpu, Measurement *measurement, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    FOR_EACH_OP (op, plan->program) {
        CUresult refusal = gpu_slot(gpu, op)->refusal;
        if (op->kind == OP_LAUNCH && refusal)
            machine_note_refusal(measurement, plan, op, cudaGetErrorName((cudaError_t)refusal));
    }
    if (!read_events(gpu, error)) return false;
    execution_add_stopwatches(&gpu->execution, &measurement->times);
    return true;
}

static bool gpu_run(Backend *machine, int start, Measurement *measurement, GError **error) {
    Gpu *gpu = (Gpu *)machine;
    bool cold = machine->data->plan->cold && !gpu->used;
    if (!gpu_restore(gpu, start, error) || !gpu_execute(gpu, NOTE_STOPWATCHES, error)) return false;
    if (measurement && cold) {
        times_add(&measurement->times, COLUMN_STOPWATCH, WATCH_STARTUP,
                  gpu->driver_ns + gpu->context_ns);
        times_add(&measurement->times, COLUMN_STOPWATCH, WATCH_DRIVER, gpu->driver_ns);
        times_add(&measurement->times, COLUMN_STOPWATCH, WATCH_CONTEXT, gpu->context_ns);
        if (gpu->load_ns)
            times_add(&measurement->times, COLUMN_STOPWATCH, WATCH_LOAD, gpu->load_ns);
    }
    return !measurement || read_stopwatches(gpu, measurement, error);
}

Gpu *gpu_new(Data *data) {
    Gpu *gpu = g_new0(Gpu, 1);
    gpu->machine =
        (Backend){data, gpu_load, gpu_run, gpu_output, gpu_guards, .calls_libraries = true};
    gpu->traced = g_async_queue_new();
    return gpu;
}
