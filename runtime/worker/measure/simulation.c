#include "worker/measure/simulation.h"

#include "model/plan/arguments.h"
#include "worker/measure/images.h"
#include "worker/measure/machine.h"

#include <string.h>
#include <sys/mman.h>

// A class may share the machine, and beyond this a sample has too few blocks to share out.
enum { MOST_THREADS = 8 };

static bool is_user_file(const char *path, void *source) {
    return source_lines_file(source, path) != NULL;
}

SimModule *simulation_add_module(const Simulation *simulation, const char *ptx, GError **error) {
    SimModuleOptions options = {is_user_file, simulation->source, simulation->module};
    g_autoptr(GError) failure = NULL;
    SimModule *module = sim_module_new(simulation->memory, ptx, &options, &failure);
    if (!module) {
        error_set(error, ERROR_UNAVAILABLE, "the simulator cannot read this kernel (%s)",
                  failure->message);
    }
    return module;
}

GPtrArray *simulation_ops(const Plan *plan) {
    GPtrArray *ops = g_ptr_array_new();
    const OpList lists[] = {plan->before, plan->program, plan->after};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            // A graph's launches follow it in the list, and no kernel sees what a library writes.
            bool left_out = op->kind == OP_GRAPH || op->kind == OP_LIBRARY;
            if (op_traits(op->kind)->works && !left_out) g_ptr_array_add(ops, (Op *)op);
        }
    }
    return ops;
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

static void start_device(Simulation *simulation, int index, int start) {
    const Data *data = simulation->data;
    SimulatedBuffer *buffer = &simulation->buffers[index];
    bool poisons = start != START_UNTOUCHED;
    int poison = 0;
    const char *contents =
        poisons ? machine_start_of(data, index, start, &poison) : data->initial[index];
    if (!contents || buffer_comes_in(&data->plan->buffers[index])) {
        if (poisons && !is_copied_in_whole(data->plan, index)) {
            memset(buffer->device, poison, buffer->bytes);
        } else {
            sim_memory_promise_zeros(simulation->memory, buffer->address);
        }
        return;
    }
    if (contents == data->initial[index]) {
        images_restore(data, index, buffer->device, 0, buffer->bytes);
    } else {
        memcpy(buffer->device, contents, buffer->bytes);
    }
    sim_memory_mark(simulation->memory, buffer->address, buffer->bytes, true);
}

static bool place_buffer(Simulation *simulation, int index, GError **error) {
    const Plan *plan = simulation->data->plan;
    const Buffer *planned = &plan->buffers[index];
    SimulatedBuffer *buffer = &simulation->buffers[index];
    buffer->bytes = (gsize)buffer_bytes(planned);
    char *mapping = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping != MAP_FAILED) {
        buffer->device = mapping;
        buffer->address = sim_memory_adopt(simulation->memory, mapping, buffer->bytes,
                                           planned->name, planned->type.size);
    }
    if (!buffer->device || !buffer->address) {
        error_at(error, plan->script, planned->line,
                 "the host has too little memory; choose a smaller size");
        return false;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever copied into an argument.
    simulation->addresses[index] = GSIZE_TO_POINTER(buffer->address);
    return true;
}

static bool start_buffer(Simulation *simulation, int index, int start, GError **error) {
    const Plan *plan = simulation->data->plan;
    const Buffer *planned = &plan->buffers[index];
    SimulatedBuffer *buffer = &simulation->buffers[index];
    start_device(simulation, index, start);
    bool untouched = start == START_UNTOUCHED;
    if (untouched ? !makes_round_trip(plan, index) : !buffer_goes_out(planned)) return true;
    buffer->host = data_allocate(plan, index, error);
    if (buffer->host)
        machine_restore_host(simulation->data, index, untouched ? POISON : start, buffer->host);
    return buffer->host != NULL;
}

static void set_constants(Simulation *simulation) {
    const Data *data = simulation->data;
    FOR_EACH_OP (op, data->plan->setup) {
        const SimVariable *variable =
            op->kind == OP_CONSTANT ? sim_module_variable(simulation->module, op->name) : NULL;
        if (!variable) continue;
        g_autoptr(GBytes) bytes =
            arguments_pack_constant(data->plan, op, data->report, data->initial);
        sim_memory_write(simulation->memory, variable->address, g_bytes_get_data(bytes, NULL),
                         MIN(variable->bytes, g_bytes_get_size(bytes)));
    }
}

Simulation *simulation_new(Data *data, const char *ptx, int start, GError **error) {
    g_autoptr(Simulation) simulation = g_new(Simulation, 1);
    *simulation = (Simulation){
        .data = data,
        .memory = sim_memory_new(),
        .source = source_lines_new(json_text_or(data->plan->build, "source", "")),
        .buffers = g_new0(SimulatedBuffer, (gsize)data->plan->buffer_count + 1),
        .addresses = g_new0(char *, (gsize)data->plan->buffer_count + 1),
        .buffer_count = data->plan->buffer_count,
    };
    for (int i = 0; i < simulation->buffer_count; i++) {
        if (!place_buffer(simulation, i, error)) return NULL;
    }
    data_link(data, simulation->addresses);
    for (int i = 0; i < simulation->buffer_count; i++) {
        if (!start_buffer(simulation, i, start, error)) return NULL;
    }
    simulation->module = simulation_add_module(simulation, ptx, error);
    if (!simulation->module) return NULL;
    set_constants(simulation);
    return g_steal_pointer(&simulation);
}

void simulation_free(Simulation *simulation) {
    if (!simulation) return;
    g_clear_pointer(&simulation->module, sim_module_free);
    sim_memory_free(simulation->memory);
    for (int i = 0; i < simulation->buffer_count; i++) {
        SimulatedBuffer *buffer = &simulation->buffers[i];
        if (buffer->device) munmap(buffer->device, buffer->bytes);
        g_free(buffer->host);
    }
    g_free(simulation->buffers);
    g_free(simulation->addresses);
    source_lines_free(simulation->source);
    g_free(simulation);
}

static gsize offset_of(const Simulation *simulation, const Value *value) {
    return (gsize)value->first * simulation->data->plan->buffers[value->buffer].type.size;
}

static uint64_t address_of(const Simulation *simulation, const Value *value) {
    return simulation->buffers[value->buffer].address + offset_of(simulation, value);
}

static void copy_in(Simulation *simulation, const Value *value, gsize bytes) {
    const SimulatedBuffer *buffer = &simulation->buffers[value->buffer];
    gsize offset = offset_of(simulation, value);
    if (buffer->host) {
        memcpy(buffer->device + offset, buffer->host + offset, bytes);
    } else if (simulation->data->initial[value->buffer]) {
        images_restore(simulation->data, value->buffer, buffer->device, offset, bytes);
    }
    sim_memory_mark(simulation->memory, buffer->address + offset, bytes, true);
}

void simulation_perform(Simulation *simulation, const Op *op) {
    const Value *target = op->values;
    const SimulatedBuffer *buffer = &simulation->buffers[target->buffer];
    gsize offset = offset_of(simulation, target);
    gsize bytes = (gsize)op_copy_bytes(simulation->data->plan, op);
    if (op->kind == OP_COPY_IN) copy_in(simulation, target, bytes);
    if (op->kind == OP_COPY_OUT && buffer->host)
        memcpy(buffer->host + offset, buffer->device + offset, bytes);
    if (op->kind == OP_MEMSET)
        sim_memory_set(simulation->memory, buffer->address + offset, (int)target[1].whole, bytes);
    if (op->kind == OP_COPY_DEVICE) {
        sim_memory_copy(simulation->memory, buffer->address + offset,
                        address_of(simulation, target + 1), bytes);
    }
}

// A buffer of floats may be passed as float4, and the kernel's indices then count those.
static void set_elements(Simulation *simulation, const Op *op, Signature signature) {
    for (const Value *value = op->values; value < op->values + op->value_count; value++) {
        if (value->kind != VALUE_BUFFER) continue;
        const Buffer *buffer = &simulation->data->plan->buffers[value->buffer];
        const Param *param = &signature.params[value->position];
        unsigned bytes = param->pointer && param->type.size ? param->type.size : buffer->type.size;
        sim_memory_rename(simulation->memory, simulation->buffers[value->buffer].address,
                          buffer->name, bytes);
    }
}

static SimDim dim_of(const gint64 extents[3]) {
    return (SimDim){(uint32_t)extents[0], (uint32_t)extents[1], (uint32_t)extents[2]};
}

SimLaunch simulation_launch(Simulation *simulation, const Op *op) {
    Signature signature = report_kernel(simulation->data->report, op->name)->signature;
    set_elements(simulation, op, signature);
    return (SimLaunch){
        .grid = dim_of(op->grid),
        .block = dim_of(op->block),
        .shared_bytes = (uint32_t)op->shared,
        .arguments = (const void *const *)arguments_pack(simulation->data->plan, op, signature,
                                                         simulation->addresses),
        .cooperative = op->cooperative,
        .max_output_bytes = LIMIT_OUTPUT_BYTES + 1,
        .threads = MIN(g_get_num_processors(), MOST_THREADS),
    };
}

int simulation_buffer_at(const Simulation *simulation, uint64_t address) {
    for (int i = 0; i < simulation->buffer_count; i++) {
        if (simulation->buffers[i].address == address) return i;
    }
    return -1;
}
