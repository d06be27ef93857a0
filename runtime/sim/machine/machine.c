#include "sim/machine/machine.h"

#include "sim/machine/reorder.h"

enum { MOST_HELD_GIB = 2 };

#define FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)

#define ALL_BITS                                                                                   \
    FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),         \
        FOUR_BITS(24), FOUR_BITS(28)

_Alignas(64) const uint32_t lane_bits[SIM_LANES] = {ALL_BITS};
_Alignas(64) const uint64_t wide_lane_bits[SIM_LANES] = {ALL_BITS};

SimDim dim_of(SimDim shape, uint64_t linear) {
    return (SimDim){(uint32_t)(linear % shape.x), (uint32_t)(linear / shape.x % shape.y),
                    (uint32_t)(linear / shape.x / shape.y)};
}

uint64_t job_block_index(const LaunchJob *job, uint64_t ordinal) {
    if (trial_runs_backwards(job)) ordinal = job->planned - 1 - ordinal;
    return job->sample ? job->sample[ordinal] : ordinal;
}

SimThread job_thread(const LaunchJob *job, uint64_t ordinal, unsigned thread) {
    return (SimThread){dim_of(job->launch->grid, job_block_index(job, ordinal)),
                       dim_of(job->launch->block, thread), thread / SIM_LANES, thread % SIM_LANES};
}

SimPlace job_place(const LaunchJob *job, uint32_t place) {
    return g_array_index(job->program->places, SimPlace, place);
}

Spot machine_spot(const Machine *machine, unsigned lane) {
    const Frame *frame = machine->frame;
    uint32_t segment = (uint32_t)(machine->segment - frame->code->segments);
    return (Spot){frame->code, segment, machine_place(machine), frame->path,
                  machine_thread(machine, lane)};
}

void machine_leave(Machine *machine, AttemptOutcome outcome) {
    machine->outcome = outcome;
    longjmp(machine->escape, 1);
}

static void note_fault(Machine *machine, SimFaultKind kind, unsigned lane, char *message) {
    SimFault *fault = &machine->fault;
    fault->kind = kind;
    fault->message = message;
    if (!machine->frame) return;
    fault->place = job_place(machine->job, machine_place(machine));
    fault->ptx_line = machine_note(machine)->ptx_line;
    fault->thread =
        job_thread(machine->job, machine->block->ordinal, machine_thread(machine, lane));
}

void machine_fault(Machine *machine, SimFaultKind kind, unsigned lane, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note_fault(machine, kind, lane, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    machine_leave(machine, FAULTED);
}

void sim_lanes_fault(SimLanes *lanes, SimFaultKind kind, unsigned lane, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note_fault(machine_of(lanes), kind, lane % SIM_LANES, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    machine_leave(machine_of(lanes), FAULTED);
}

void machine_fault_at(Machine *machine, SimFaultKind kind, const Spot *spot, const char *message) {
    machine->fault = (SimFault){kind, g_strdup(message), job_place(machine->job, spot->place)};
    machine->fault.thread = job_thread(machine->job, machine->block->ordinal, spot->thread);
    if (spot->code) {
        const Code *code = spot->code;
        machine->fault.ptx_line =
            code->notes[code->segments[spot->segment].end - code->ops].ptx_line;
    }
    machine_leave(machine, FAULTED);
}

void machine_need_order(Machine *machine) {
    if (machine->job->spread) machine_leave(machine, AGAIN_IN_ORDER);
    machine->job->may_spread = false;
}

void *machine_reserve(Machine *machine, uint64_t bytes) {
    void *memory = g_try_malloc0(bytes + 1);
    if (!memory) machine_fault(machine, SIM_FAULT_MEMORY, 0, "the simulator ran out of memory");
    return memory;
}

const SimTexture *sim_lanes_texture(SimLanes *lanes, uint64_t handle) {
    Machine *machine = machine_of(lanes);
    const SimTexture *texture = sim_texture_find(machine->job->program->memory, handle);
    if (texture) return texture;
    machine_fault(machine, SIM_FAULT_ADDRESS, first_lane(lanes->mask),
                  "this texture or surface object was never created, or has been destroyed");
}

void machine_hold(Machine *machine, uint64_t bytes) {
    machine->held_bytes += bytes;
    if (machine->held_bytes > (uint64_t)MOST_HELD_GIB << 30)
        machine_fault(machine, SIM_FAULT_MEMORY, 0,
                      "the threads' registers and stacks need more than %d GiB", MOST_HELD_GIB);
}

void machine_misaligned(Machine *machine, unsigned lane) {
    unsigned bytes = machine->request.bytes;
    machine->fault.address = machine->request.at[lane];
    machine_fault(machine, SIM_FAULT_MISALIGNED, lane,
                  "an access of %u bytes is at an address that is not a multiple of %u", bytes,
                  bytes);
}
