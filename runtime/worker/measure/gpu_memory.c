#include "worker/measure/gpu_memory.h"

#include "base/room.h"
#include "base/units.h"
#include "worker/measure/gpu_code.h"

#include <string.h>

static bool release_host(GpuBuffer *buffer, GError **error) {
    char *host = g_steal_pointer(&buffer->host);
    bool owned = buffer->owns_host, pinned = buffer->pinned;
    buffer->owns_host = buffer->pinned = false;
    if (owned && !pinned) g_free(host);
    return !pinned || GPU(cudaFreeHost(host));
}

static bool release_all(Gpu *gpu, GError **error) {
    for (; gpu->count > 0; gpu->count--) {
        GpuBuffer *buffer = &gpu->buffers[gpu->count - 1];
        if (!release_host(buffer, error) || !GPU(cudaFree(buffer->allocation))) return false;
    }
    g_clear_pointer(&gpu->buffers, g_free);
    g_clear_pointer(&gpu->addresses, g_free);
    return true;
}

static bool allocate_device(Gpu *gpu, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    size_t free_bytes = 0, total_bytes = 0, needed = 0;
    if (!release_all(gpu, error) || !GPU(cudaMemGetInfo(&free_bytes, &total_bytes))) return false;
    for (int i = 0; i < plan->buffer_count; i++)
        needed += (size_t)buffer_bytes(&plan->buffers[i]) + 2 * (size_t)GUARD_BYTES;
    // An integrated GPU leaves out the memory that the system's caches would give back.
    if (gpu->integrated) free_bytes = MAX(free_bytes, MIN(total_bytes, (size_t)room_bytes("/")));
    if (needed > free_bytes) {
        return error_at(error, plan->script, plan->buffers[0].line,
                        "the buffers need %s, and the GPU has %s free; choose a smaller size",
                        units_bytes((double)needed).text, units_bytes((double)free_bytes).text);
    }
    gpu->buffers = g_new0(GpuBuffer, (gsize)plan->buffer_count + 1);
    gpu->addresses = g_new0(char *, (gsize)plan->buffer_count + 1);
    gpu->guarded = false;
    for (; gpu->count < plan->buffer_count; gpu->count++) {
        GpuBuffer *buffer = &gpu->buffers[gpu->count];
        size_t bytes = (size_t)buffer_bytes(&plan->buffers[gpu->count]) + 2 * (size_t)GUARD_BYTES;
        if (!GPU(cudaMalloc((void **)&buffer->allocation, bytes))) return false;
        gpu->addresses[gpu->count] = buffer->allocation + GUARD_BYTES;
    }
    gpu->generation = gpu->machine.data->generation;
    return true;
}

static bool comes_back(const Plan *plan, int index) {
    return buffer_goes_out(&plan->buffers[index]) || ops_use(plan->program, OP_COPY_OUT, index) ||
           ops_use(plan->after, OP_COPY_OUT, index);
}

static bool allocate_host(Gpu *gpu, int index, GError **error) {
    const Data *data = gpu->machine.data;
    const Plan *plan = data->plan;
    GpuBuffer *buffer = &gpu->buffers[index];
    bool own =
        (plan->buffers[index].space & SPACE_HOST) && (plan->pinned || comes_back(plan, index));
    buffer->resident = buffer->host_ready = false;
    if (own && buffer->owns_host && buffer->pinned == plan->pinned) return true;
    if (!release_host(buffer, error)) return false;
    buffer->host = data->initial[index];
    if (!own) return true;
    if (!plan->pinned) buffer->host = data_allocate(plan, index, error);
    if (plan->pinned ? !GPU(cudaMallocHost((void **)&buffer->host,
                                           (size_t)buffer_bytes(&plan->buffers[index])))
                     : !buffer->host)
        return false;
    buffer->owns_host = true;
    buffer->pinned = plan->pinned;
    // One that comes back is filled before each sample. Filling it twice would make a cold copy out
    // read 40% long.
    if (!comes_back(plan, index)) machine_restore_host(data, index, POISON, buffer->host);
    return true;
}

bool gpu_allocate(Gpu *gpu, GError **error) {
    if (gpu->generation != gpu->machine.data->generation && !allocate_device(gpu, error))
        return false;
    data_link(gpu->machine.data, gpu->addresses);
    for (int i = 0; i < gpu->count; i++) {
        if (!allocate_host(gpu, i, error)) return false;
    }
    gpu->untouched = false;
    gpu->guarded = false; // The last plan may have been interrupted before its damage was found.
    return true;
}

bool gpu_copy(Gpu *gpu, const Op *op, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    int index = op->values[0].buffer;
    gint64 offset = op->values[0].first * plan->buffers[index].type.size;
    char *host = gpu->buffers[index].host + offset, *device = gpu->addresses[index] + offset;
    size_t bytes = (size_t)op_copy_bytes(plan, op);
    bool in = op->kind == OP_COPY_IN;
    gpu->buffers[index].host_ready &= in;
    enum cudaMemcpyKind kind = in ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    if (op->stream)
        return GPU(cudaMemcpyAsync(in ? device : host, in ? host : device, bytes, kind,
                                   gpu->streams[op->stream]));
    return GPU(cudaMemcpy(in ? device : host, in ? host : device, bytes, kind));
}

static char *address_of(const Gpu *gpu, const Value *value) {
    const Buffer *buffer = &gpu->machine.data->plan->buffers[value->buffer];
    return gpu->addresses[value->buffer] + value->first * buffer->type.size;
}

// On the default stream these two are what cudaMemcpy and cudaMemset do, since neither waits.
bool gpu_copy_on_device(Gpu *gpu, const Op *op, GError **error) {
    size_t bytes = (size_t)op_copy_bytes(gpu->machine.data->plan, op);
    gpu->untouched = false;
    return GPU(cudaMemcpyAsync(address_of(gpu, &op->values[0]), address_of(gpu, &op->values[1]),
                               bytes, cudaMemcpyDeviceToDevice, gpu->streams[op->stream]));
}

bool gpu_memset(Gpu *gpu, const Op *op, GError **error) {
    size_t bytes = (size_t)op_copy_bytes(gpu->machine.data->plan, op);
    gpu->untouched = false;
    return GPU(cudaMemsetAsync(address_of(gpu, &op->values[0]), (int)op->values[1].whole, bytes,
                               gpu->streams[op->stream]));
}

static bool write_guards(Gpu *gpu, int index, GError **error) {
    char *end = gpu->addresses[index] + buffer_bytes(&gpu->machine.data->plan->buffers[index]);
    return GPU(cudaMemset(gpu->buffers[index].allocation, GUARD_BYTE, GUARD_BYTES)) &&
           GPU(cudaMemset(end, GUARD_BYTE, GUARD_BYTES));
}

// A cold sample gets only what the program needs to be right, and by copies, since cudaMemset runs
// a kernel.
static bool restore_buffer(Gpu *gpu, int index, int start, bool cold, GError **error) {
    const Data *data = gpu->machine.data;
    const Buffer *buffer = &data->plan->buffers[index];
    size_t bytes = (size_t)buffer_bytes(buffer);
    int poison = 0;
    const char *contents = machine_start_of(data, index, start, &poison);
    // Needless restoring would push the driver out of the CPU's caches, and add microseconds to the
    // next launch.
    bool planned = start == START_AS_PLANNED;
    GpuBuffer *own = &gpu->buffers[index];
    if (comes_back(data->plan, index) && !(planned && own->host_ready))
        machine_restore_host(data, index, start, own->host);
    own->host_ready = planned;
    if (planned && gpu->untouched) return true;
    if (!cold && !gpu->guarded && !write_guards(gpu, index, error)) return false;
    // Poison in an input shows a copy that the script left out. Once is enough.
    if (buffer_comes_in(buffer))
        return cold || gpu->guarded || GPU(cudaMemset(gpu->addresses[index], poison, bytes));
    if (!contents) return cold || GPU(cudaMemset(gpu->addresses[index], poison, bytes));
    if (!cold && contents == data->initial[index] && json_is_number(buffer->fill) &&
        json_number_value(buffer->fill) == 0 && !ops_use(data->plan->setup, OP_SETUP, index)) {
        return GPU(cudaMemset(gpu->addresses[index], 0, bytes));
    }
    return GPU(cudaMemcpy(gpu->addresses[index], contents, bytes, cudaMemcpyHostToDevice));
}

static bool flush_cache(Gpu *gpu, GError **error) {
    size_t bytes = 2 * (size_t)gpu->facts.device.l2_bytes;
    return (gpu->flush_memory || GPU(cudaMalloc(&gpu->flush_memory, bytes))) &&
           GPU(cudaMemset(gpu->flush_memory, 0, bytes));
}

bool gpu_restore(Gpu *gpu, int start, GError **error) {
    const Plan *plan = gpu->machine.data->plan;
    bool cold = plan->cold && !gpu->used;
    // A new process has its variables as the module gives them.
    if (!cold && !gpu_code_restore(gpu, error)) return false;
    for (int i = 0; i < gpu->count; i++) {
        if (!restore_buffer(gpu, i, start, cold, error)) return false;
    }
    FOR_EACH_OP (op, plan->before) {
        GpuBuffer *buffer = &gpu->buffers[op->values[0].buffer];
        if (!buffer->resident && !gpu_copy(gpu, op, error)) return false;
        buffer->resident = !cold && !plan->buffers[op->values[0].buffer].written;
    }
    gpu->guarded = !cold;
    gpu->untouched = !cold && start == START_AS_PLANNED && !ops_find(plan->program, OP_COPY_IN);
    gpu->collected = false;
    if (gpu->host) host_restore(gpu->host);
    return (!plan->flush || flush_cache(gpu, error)) && GPU(cudaDeviceSynchronize());
}

const char *gpu_output(Backend *machine, int buffer, GError **error) {
    Gpu *gpu = (Gpu *)machine;
    FOR_EACH_OP (op, machine->data->plan->after) {
        if (!gpu->collected && !gpu_copy(gpu, op, error)) return NULL;
    }
    gpu->collected = true;
    return gpu->buffers[buffer].host;
}

bool gpu_guards(Backend *machine, int index, guint8 *bands, GError **error) {
    Gpu *gpu = (Gpu *)machine;
    char *end = gpu->addresses[index] + buffer_bytes(&machine->data->plan->buffers[index]);
    return GPU(cudaMemcpy(bands, gpu->buffers[index].allocation, GUARD_BYTES,
                          cudaMemcpyDeviceToHost)) &&
           GPU(cudaMemcpy(bands + GUARD_BYTES, end, GUARD_BYTES, cudaMemcpyDeviceToHost)) &&
           write_guards(gpu, index, error);
}
