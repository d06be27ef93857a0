#include "sim/machine/outside.h"

#include "sim/machine/format.h"
#include "sim/machine/taint.h"
#include "sim/thread_limits.h"

enum {
    MOST_ARGUMENTS = 5,
    DEFAULT_OUTPUT_BYTES = 1 << 20,
    HEAP_OVERHEAD = 256, // What the simulator keeps for a block.
    LEAST_BLOCK_BYTES = 16,
};

uint64_t outside_output_limit(const LaunchJob *job) {
    return job->launch->max_output_bytes ? job->launch->max_output_bytes : DEFAULT_OUTPUT_BYTES;
}

static void mark_output(Machine *machine) {
    GArray *marks = machine->output_marks;
    OutputMark mark = {machine->block->ordinal, machine->output->len};
    if (!marks->len || g_array_index(marks, OutputMark, marks->len - 1).ordinal != mark.ordinal)
        g_array_append_val(marks, mark);
}

static uint64_t call_vprintf(Machine *machine, unsigned lane, const uint64_t *arguments) {
    if (!arguments[0]) return UINT64_MAX;
    if (machine->output->len > outside_output_limit(machine->job)) return 0;
    mark_output(machine);
    return format_print(machine, lane, arguments[0], arguments[1]);
}

// In the words of the CUDA runtime.
static uint64_t call_assertfail(Machine *machine, unsigned lane, const uint64_t *arguments) {
    GString *output = machine->output;
    SimThread who =
        job_thread(machine->job, machine->block->ordinal, machine_thread(machine, lane));
    mark_output(machine);
    format_string(machine, lane, arguments[1], SIZE_MAX);
    g_string_append_printf(output, ":%u: ", (unsigned)arguments[2]);
    format_string(machine, lane, arguments[3], SIZE_MAX);
    g_string_append_printf(output, ": block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `",
                           who.block.x, who.block.y, who.block.z, who.thread.x, who.thread.y,
                           who.thread.z);
    size_t start = output->len;
    format_string(machine, lane, arguments[0], SIZE_MAX);
    int length = (int)(output->len - start);
    g_string_append(output, "` failed.\n");
    machine_fault(machine, SIM_FAULT_ASSERT, lane, "the assertion `%.*s` failed", length,
                  output->str + start);
}

static uint64_t call_malloc(Machine *machine, G_GNUC_UNUSED unsigned lane,
                            const uint64_t *arguments) {
    LaunchJob *job = machine->job;
    machine_need_order(machine);
    uint64_t limit = sim_memory_limits(job->program->memory)->heap_bytes;
    uint64_t bytes = MAX(arguments[0], LEAST_BLOCK_BYTES);
    if (bytes > limit || job->heap_bytes > limit - bytes) return 0;
    // Freed blocks are kept until the launch ends, to name a later use of them.
    machine_hold(machine, arguments[0] + HEAP_OVERHEAD);
    Allocation *allocation = memory_allocate_small(job->program->memory, arguments[0], "");
    if (!allocation) return 0;
    allocation->on_heap = true;
    job->heap_bytes += bytes;
    g_ptr_array_add(job->heap_made, allocation);
    return allocation->array.is.address;
}

static uint64_t call_free(Machine *machine, unsigned lane, const uint64_t *arguments) {
    LaunchJob *job = machine->job;
    if (!arguments[0]) return 0;
    machine_need_order(machine);
    Allocation *allocation = memory_near(job->program->memory, arguments[0]);
    if (!allocation || !allocation->on_heap || allocation->array.is.address != arguments[0])
        machine_fault(machine, SIM_FAULT_ADDRESS, lane,
                      "a thread frees memory that no kernel's malloc returned");
    if (allocation->freed)
        machine_fault(machine, SIM_FAULT_ADDRESS, lane, "a thread frees memory a second time");
    allocation->freed = true;
    job->heap_bytes -= MAX(allocation->array.is.bytes, LEAST_BLOCK_BYTES);
    g_ptr_array_add(job->heap_freed, allocation);
    MemoryView *view = g_hash_table_lookup(machine->views, allocation);
    if (view) view->bytes = 0; // So that no op's cached view still serves it.
    return 0;
}

typedef struct {
    const char *name;
    unsigned arguments;
    uint64_t (*run)(Machine *machine, unsigned lane, const uint64_t *arguments);
} Outside;

static const Outside *find(const char *name) {
    static const Outside all[] = {
        {"vprintf", 2, call_vprintf},
        {"__assertfail", 5, call_assertfail},
        {"malloc", 1, call_malloc},
        {"free", 1, call_free},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (g_str_equal(all[i].name, name)) return &all[i];
    return NULL;
}

void outside_call(Machine *machine, const char *name) {
    const Outside *outside = find(name);
    const SimOp *op = machine->op;
    uint32_t mask = machine->lanes.mask;
    if (g_str_has_prefix(name, "__cudaCDP") || g_str_has_prefix(name, "cudaGetParameterBuffer"))
        machine_fault(machine, SIM_FAULT_UNSUPPORTED, first_lane(mask),
                      "the kernel launches another kernel, which the simulator cannot do");
    if (!outside || op->ins < outside->arguments)
        machine_fault(machine, SIM_FAULT_UNSUPPORTED, first_lane(mask),
                      "the kernel calls %s, which is not in its PTX and not in the simulator",
                      name);
    uint64_t results[SIM_LANES] = {0};
    for (unsigned i = 0; i < outside->arguments; i++)
        taint_use(machine, op->slots[op->outs + i], SIM_USE_ADDRESS);
    FOR_EACH_ACTIVE (lane, mask) {
        uint64_t arguments[MOST_ARGUMENTS];
        for (unsigned i = 0; i < outside->arguments; i++)
            arguments[i] = slot_lane(&machine->lanes, op->slots[op->outs + i], lane);
        results[lane] = outside->run(machine, lane, arguments);
    }
    if (!op->outs) return;
    slot_put(&machine->lanes, op->slots[0], results);
    taint_put(machine->frame, op->slots[0], mask, NULL);
}
