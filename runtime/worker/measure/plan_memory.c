#include "worker/measure/plan_memory.h"

#include "model/plan/arguments.h"
#include "worker/measure/images.h"
#include "worker/measure/machine.h"

#include <string.h>
#include <sys/mman.h>

static bool is_user_file(const char *path, void *source) {
    return source_lines_file(source, path) != NULL;
}

SimModule *plan_memory_add_module(const PlanMemory *placed, const char *ptx, GError **error) {
    SimModuleOptions options = {is_user_file, placed->source, placed->module};
    g_autoptr(GError) failure = NULL;
    SimModule *module = sim_module_new(placed->memory, ptx, &options, &failure);
    if (!module) {
        error_set(error, ERROR_UNAVAILABLE, "the simulator cannot read this kernel (%s)",
                  failure->message);
    }
    return module;
}

static bool is_copied_in_whole(const Plan *plan, int index) {
    const OpList lists[] = {plan->before, plan->program};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            if (op->kind == OP_COPY_IN && op->values[0].buffer == index &&
                op_copy_bytes(plan, op) == buffer_bytes(&plan->buffers[index]))
                return true;
        }
    }
    return false;
}

// Whether the program sends to the GPU what it had earlier brought back.
static bool makes_round_trip(const Plan *plan, int index) {
    bool came_back = false;
    FOR_EACH_OP (op, plan->program) {
        if (!op_traits(op->kind)->transfers || op->values[0].buffer != index) continue;
        if (op->kind == OP_COPY_IN && came_back) return true;
        came_back |= op->kind == OP_COPY_OUT;
    }
    return false;
}

static void start_device(PlanMemory *placed, int index, int start) {
    const Data *data = placed->data;
    PlacedBuffer *buffer = &placed->buffers[index];
    bool poisons = start != START_UNTOUCHED;
    int poison = 0;
    const char *contents =
        poisons ? machine_start_of(data, index, start, &poison) : data->initial[index];
    if (!contents || buffer_comes_in(&data->plan->buffers[index])) {
        if (poisons && !is_copied_in_whole(data->plan, index)) {
            memset(buffer->device, poison, buffer->bytes);
        } else {
            sim_memory_promise_zeros(placed->memory, buffer->address);
        }
        return;
    }
    if (contents == data->initial[index]) {
        images_restore(data, index, buffer->device, 0, buffer->bytes);
    } else {
        memcpy(buffer->device, contents, buffer->bytes);
    }
    sim_memory_mark(placed->memory, buffer->address, buffer->bytes, true);
}

static bool place_buffer(PlanMemory *placed, int index, GError **error) {
    const Plan *plan = placed->data->plan;
    const Buffer *planned = &plan->buffers[index];
    PlacedBuffer *buffer = &placed->buffers[index];
    buffer->bytes = (gsize)buffer_bytes(planned);
    char *mapping = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping != MAP_FAILED) {
        buffer->device = mapping;
        buffer->address = sim_memory_adopt(placed->memory, mapping, buffer->bytes, planned->name,
                                           planned->type.size);
    }
    if (!buffer->device || !buffer->address) {
        error_at(error, plan->script, planned->line,
                 "the host has too little memory; choose a smaller size");
        return false;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever copied into an argument.
    placed->addresses[index] = GSIZE_TO_POINTER(buffer->address);
    return true;
}

static bool start_buffer(PlanMemory *placed, int index, int start, GError **error) {
    const Plan *plan = placed->data->plan;
    const Buffer *planned = &plan->buffers[index];
    PlacedBuffer *buffer = &placed->buffers[index];
    start_device(placed, index, start);
    bool untouched = start == START_UNTOUCHED;
    if (untouched ? !makes_round_trip(plan, index) : !buffer_goes_out(planned)) return true;
    buffer->host = data_allocate(plan, index, error);
    if (buffer->host)
        machine_restore_host(placed->data, index, untouched ? POISON : start, buffer->host);
    return buffer->host != NULL;
}

static void set_constants(PlanMemory *placed) {
    const Data *data = placed->data;
    FOR_EACH_OP (op, data->plan->setup) {
        const SimVariable *variable =
            op->kind == OP_CONSTANT ? sim_module_variable(placed->module, op->name) : NULL;
        if (!variable) continue;
        g_autoptr(GBytes) bytes =
            arguments_pack_constant(data->plan, op, data->report, data->initial);
        sim_memory_write(placed->memory, variable->address, g_bytes_get_data(bytes, NULL),
                         MIN(variable->bytes, g_bytes_get_size(bytes)));
    }
}

PlanMemory *plan_memory_new(Data *data, const char *ptx, int start, GError **error) {
    g_autoptr(PlanMemory) placed = g_new(PlanMemory, 1);
    *placed = (PlanMemory){
        .data = data,
        .memory = sim_memory_new(),
        .source = source_lines_new(data->plan->build->source),
        .buffers = g_new0(PlacedBuffer, (gsize)data->plan->buffer_count + 1),
        .addresses = g_new0(char *, (gsize)data->plan->buffer_count + 1),
        .buffer_count = data->plan->buffer_count,
    };
    for (int i = 0; i < placed->buffer_count; i++) {
        if (!place_buffer(placed, i, error)) return NULL;
    }
    data_link(data, placed->addresses);
    for (int i = 0; i < placed->buffer_count; i++) {
        if (!start_buffer(placed, i, start, error)) return NULL;
    }
    placed->module = plan_memory_add_module(placed, ptx, error);
    if (!placed->module) return NULL;
    set_constants(placed);
    return g_steal_pointer(&placed);
}

void plan_memory_free(PlanMemory *placed) {
    if (!placed) return;
    g_clear_pointer(&placed->module, sim_module_free);
    sim_memory_free(placed->memory);
    for (int i = 0; i < placed->buffer_count; i++) {
        PlacedBuffer *buffer = &placed->buffers[i];
        if (buffer->device) munmap(buffer->device, buffer->bytes);
        g_free(buffer->host);
    }
    g_free(placed->buffers);
    g_free(placed->addresses);
    source_lines_free(placed->source);
    g_free(placed);
}

static gsize offset_of(const PlanMemory *placed, const Value *value) {
    return (gsize)value->first * placed->data->plan->buffers[value->buffer].type.size;
}

static uint64_t address_of(const PlanMemory *placed, const Value *value) {
    return placed->buffers[value->buffer].address + offset_of(placed, value);
}

static void copy_in(PlanMemory *placed, const Value *value, gsize bytes) {
    const PlacedBuffer *buffer = &placed->buffers[value->buffer];
    gsize offset = offset_of(placed, value);
    if (buffer->host) {
        memcpy(buffer->device + offset, buffer->host + offset, bytes);
    } else if (placed->data->initial[value->buffer]) {
        images_restore(placed->data, value->buffer, buffer->device, offset, bytes);
    }
    sim_memory_mark(placed->memory, buffer->address + offset, bytes, true);
}

SurveyCopy plan_memory_copy(PlanMemory *placed, const Op *op) {
    const Value *target = op->values;
    const PlacedBuffer *buffer = &placed->buffers[target->buffer];
    gsize offset = offset_of(placed, target);
    uint64_t address = address_of(placed, target);
    SurveyCopy copy = {.to = address, .bytes = (uint64_t)op_copy_bytes(placed->data->plan, op)};
    switch (op->kind) {
    case OP_COPY_IN:
        copy.work = WORK_COPY_IN;
        copy_in(placed, target, copy.bytes);
        break;
    case OP_COPY_OUT:
        copy.work = WORK_COPY_OUT;
        if (buffer->host) memcpy(buffer->host + offset, buffer->device + offset, copy.bytes);
        copy.from = address;
        copy.to = 0;
        break;
    case OP_MEMSET:
        copy.work = WORK_MEMSET;
        sim_memory_set(placed->memory, address, (int)target[1].whole, copy.bytes);
        break;
    case OP_COPY_DEVICE:
        copy.work = WORK_COPY;
        copy.from = address_of(placed, target + 1);
        sim_memory_copy(placed->memory, address, copy.from, copy.bytes);
        break;
    default: g_assert_not_reached();
    }
    copy.may_come_back = op->kind == OP_COPY_IN && buffer->host;
    return copy;
}

// A buffer of floats may be passed as float4, and the kernel's indices then count those.
static void set_elements(PlanMemory *placed, const Op *op, Signature signature) {
    for (const Value *value = op->values; value < op->values + op->value_count; value++) {
        if (value->kind != VALUE_BUFFER) continue;
        const Buffer *buffer = &placed->data->plan->buffers[value->buffer];
        const Param *param = &signature.params[value->position];
        unsigned bytes = param->pointer && param->type.size ? param->type.size : buffer->type.size;
        sim_memory_rename(placed->memory, placed->buffers[value->buffer].address, buffer->name,
                          bytes);
    }
}

static SimDim dim_of(const gint64 extents[3]) {
    return (SimDim){(uint32_t)extents[0], (uint32_t)extents[1], (uint32_t)extents[2]};
}

SimLaunch plan_memory_launch(PlanMemory *placed, const Op *op) {
    Signature signature = report_kernel(placed->data->report, op->name)->signature;
    set_elements(placed, op, signature);
    return (SimLaunch){
        .grid = dim_of(op->grid),
        .block = dim_of(op->block),
        .shared_bytes = (uint32_t)op->shared,
        .arguments = (const void *const *)arguments_pack(placed->data->plan, op, signature,
                                                         placed->addresses),
        .cooperative = op->cooperative,
        .max_output_bytes = LIMIT_OUTPUT_BYTES + 1,
    };
}

int plan_memory_buffer_at(const PlanMemory *placed, uint64_t address) {
    for (int i = 0; i < placed->buffer_count; i++) {
        if (placed->buffers[i].address == address) return i;
    }
    return -1;
}
