#include "worker/measure/cpu.h"

#include "base/units.h"
#include "model/plan/arguments.h"
#include "model/plan/device.h"
#include "source/modules.h"

#include <string.h>
#include <sys/mman.h>

typedef struct {
    char *mapping, *host;
    gsize mapped;
} Memory;

typedef struct {
    Backend machine;
    HostModule kernels;
    Memory *memory;
    char **addresses;
    int count;
} Cpu;

// A near miss lands in a guard band, and beyond that lies a stretch that faults, as a GPU's
// unmapped memory does.
enum { FENCE_BYTES = 16 * 1024 * 1024 };

static void release_memory(Cpu *cpu) {
    for (int i = 0; i < cpu->count; i++) {
        if (cpu->memory[i].mapping) munmap(cpu->memory[i].mapping, cpu->memory[i].mapped);
        g_free(cpu->memory[i].host);
    }
    g_clear_pointer(&cpu->memory, g_free);
    g_clear_pointer(&cpu->addresses, g_free);
    cpu->count = 0;
}

static bool allocate(Cpu *cpu, int index, GError **error) {
    const Plan *plan = cpu->machine.data->plan;
    Memory *memory = &cpu->memory[index];
    gsize guarded = (gsize)buffer_bytes(&plan->buffers[index]) + 2 * (gsize)GUARD_BYTES;
    memory->mapped = guarded + 2 * (gsize)FENCE_BYTES;
    char *mapping = mmap(NULL, memory->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping != MAP_FAILED) memory->mapping = mapping;
    if (!memory->mapping || mprotect(mapping + FENCE_BYTES, guarded, PROT_READ | PROT_WRITE) != 0) {
        return error_at(error, plan->script, plan->buffers[index].line,
                        "the host has too little memory; choose a smaller size");
    }
    cpu->addresses[index] = mapping + FENCE_BYTES + GUARD_BYTES;
    if (!buffer_goes_out(&plan->buffers[index])) return true;
    memory->host = data_allocate(plan, index, error);
    return memory->host != NULL;
}

static int position_in(char *const *names, const char *name) {
    int index = 0;
    while (names[index] && g_strcmp0(names[index], name) != 0) index++;
    return index;
}

static bool cpu_load(Backend *machine, const Load *load, GError **error) {
    Cpu *cpu = (Cpu *)machine;
    const Data *data = machine->data;
    release_memory(cpu);
    cpu->count = data->plan->buffer_count;
    cpu->memory = g_new0(Memory, (gsize)cpu->count + 1);
    cpu->addresses = g_new0(char *, (gsize)cpu->count + 1);
    if (!module_load(&cpu->kernels, load->kernels, error)) return false;
    for (int i = 0; i < cpu->count; i++) {
        if (!allocate(cpu, i, error)) return false;
    }
    data_link(machine->data, cpu->addresses);
    FOR_EACH_OP (op, data->plan->setup) {
        if (op->kind != OP_CONSTANT) continue;
        int number = position_in(data->plan->build->constants, op->name);
        g_autoptr(GBytes) bytes =
            arguments_pack_constant(data->plan, op, data->report, data->initial);
        memcpy(((ModuleConstant *)module_function(&cpu->kernels, "constant", number))(),
               g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
    return true;
}

static void copy(Cpu *cpu, const Op *op) {
    const Data *data = cpu->machine.data;
    int index = op->values[0].buffer;
    gint64 offset = op->values[0].first * data->plan->buffers[index].type.size;
    char *host = cpu->memory[index].host, *device = cpu->addresses[index] + offset;
    size_t bytes = (size_t)op_copy_bytes(data->plan, op);
    if (op->kind == OP_COPY_IN)
        memcpy(device, (host ? host : data->initial[index]) + offset, bytes);
    if (op->kind == OP_COPY_OUT && host) memcpy(host + offset, device, bytes);
}

static gint64 launch(Cpu *cpu, const Op *op, Measurement *measurement) {
    const Data *data = cpu->machine.data;
    const Kernel *kernel = report_kernel(data->report, op->name);
    if (device_refuses(NULL, kernel, op)) {
        machine_note_refusal(measurement, data->plan, op, "");
        return 0;
    }
    ModuleShape shape;
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = (unsigned)op->grid[axis];
        shape.block[axis] = (unsigned)op->block[axis];
    }
    g_autofree void **arguments = arguments_pack(data->plan, op, kernel->signature, cpu->addresses);
    int number = position_in(data->plan->build->kernels, op->name);
    ModuleLaunch *function = (ModuleLaunch *)module_function(&cpu->kernels, "launch", number);
    gint64 start = clock_ns();
    function(&shape, arguments);
    return op->watch == WATCH_NONE ? 0 : clock_ns() - start;
}

static char *address_of(const Cpu *cpu, const Value *value) {
    const Buffer *buffer = &cpu->machine.data->plan->buffers[value->buffer];
    return cpu->addresses[value->buffer] + value->first * buffer->type.size;
}

// Returns the time of a timed launch, and otherwise 0.
static gint64 perform(Cpu *cpu, const Op *op, Measurement *measurement) {
    const Plan *plan = cpu->machine.data->plan;
    const Value *values = op->values;
    if (op->kind == OP_LAUNCH) return launch(cpu, op, measurement);
    if (op_traits(op->kind)->transfers) copy(cpu, op);
    if (op->kind == OP_MEMSET)
        memset(address_of(cpu, values), (int)values[1].whole, (size_t)op_copy_bytes(plan, op));
    if (op->kind == OP_COPY_DEVICE) {
        memmove(address_of(cpu, values), address_of(cpu, values + 1),
                (size_t)op_copy_bytes(plan, op));
    }
    return 0;
}

static bool cpu_run(Backend *machine, int start, Measurement *measurement,
                    G_GNUC_UNUSED GError **error) {
    Cpu *cpu = (Cpu *)machine;
    const Plan *plan = machine->data->plan;
    for (int i = 0; i < cpu->count; i++) {
        const Buffer *buffer = &plan->buffers[i];
        int poison = 0;
        const char *contents = machine_start_of(machine->data, i, start, &poison);
        data_restore(cpu->addresses[i], buffer_comes_in(buffer) ? NULL : contents, poison, buffer);
        if (cpu->memory[i].host) machine_restore_host(machine->data, i, start, cpu->memory[i].host);
    }
    gint64 kernel_ns = 0;
    const OpList lists[] = {plan->before, plan->program, plan->after};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) kernel_ns += perform(cpu, op, measurement);
    }
    // This is a time on the host, and never the GPU's.
    if (measurement && kernel_ns)
        times_add(&measurement->times, COLUMN_STOPWATCH, WATCH_HOST, kernel_ns);
    return true;
}

Backend *cpu_machine_new(Data *data) {
    Cpu *cpu = g_new0(Cpu, 1);
    cpu->machine = (Backend){data, cpu_load, cpu_run};
    return &cpu->machine;
}
