#include "worker/measure/gpu_rehearsal.h"

#include "worker/measure/gpu_memory.h"
#include "worker/measure/gpu_program.h"

enum { MOST_SPARE_BYTES = 64 * MIB };

bool gpu_rehearsal_prepare(Gpu *gpu, GError **error) {
    const Data *data = gpu->machine.data;
    size_t all_bytes = 0;
    for (int i = 0; i < gpu->count; i++) {
        size_t bytes = (size_t)buffer_bytes(&data->plan->buffers[i]);
        char **spare = &gpu->buffers[i].spare;
        if (!buffer_comes_in(&data->plan->buffers[i])) continue;
        all_bytes += bytes;
        if (*spare || all_bytes > MOST_SPARE_BYTES) continue;
        if (cudaMalloc((void **)spare, bytes) != cudaSuccess) {
            (void)cudaGetLastError(); // A full card only means an ordinary warm-up.
            return true;
        }
        if (!GPU(cudaMemcpy(*spare, data->initial[i], bytes, cudaMemcpyHostToDevice))) return false;
    }
    return true;
}

bool gpu_rehearsal_is_ready(const Gpu *gpu) {
    bool copied_out = false;
    FOR_EACH_OP (op, gpu->machine.data->plan->program) {
        copied_out |= op->kind == OP_COPY_OUT;
        // What goes in after a copy out may be a result, which no spare copy has.
        if (op->kind == OP_COPY_IN && (copied_out || !gpu->buffers[op->values[0].buffer].spare))
            return false;
    }
    return true;
}

static bool copy_from_spare(Gpu *gpu, const Op *op, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    int index = op->values[0].buffer;
    gint64 offset = op->values[0].first * plan->buffers[index].type.size;
    return GPU(cudaMemcpyAsync(gpu->addresses[index] + offset, gpu->buffers[index].spare + offset,
                               (size_t)op_copy_bytes(plan, op), cudaMemcpyDeviceToDevice,
                               gpu->streams[op->stream]));
}

bool gpu_rehearse(Gpu *gpu, GError **error) {
    OpList program = gpu->machine.data->plan->program;
    if (!gpu_restore(gpu, START_AS_PLANNED, error)) return false;
    for (const Op *op = program.ops; op < program.ops + program.count; op += 1 + op->body) {
        if (op->kind == OP_COPY_OUT) continue;
        bool done =
            op->kind == OP_COPY_IN ? copy_from_spare(gpu, op, error) : gpu_perform(gpu, op, error);
        if (!done) return false;
    }
    return GPU(cudaDeviceSynchronize());
}
