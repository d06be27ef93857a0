#include "sim/machine/trace.h"

enum { DEFAULT_ROUNDS = 32, MOST_STEPS = 8192 };

// NULL once this instruction, or this warp, has had its share.
static SimStep *add(Machine *machine, SimStepKind kind) {
    Warp *warp = machine->warp;
    Routine *routine = machine->frame->routine;
    const Code *code = routine->code;
    size_t op = (size_t)(machine->op - code->ops);
    unsigned most = machine->job->launch->trace.rounds;
    if (!routine->rounds) routine->rounds = g_new0(uint32_t, 2 * SIM_TRACED_WARPS * code->op_count);
    uint32_t *round = &routine->rounds[(op * SIM_TRACED_WARPS + (unsigned)warp->traced) * 2 +
                                       (kind == SIM_STEP_LINE)];
    if (*round >= (most ? most : DEFAULT_ROUNDS) || warp->steps == MOST_STEPS) return NULL;
    warp->steps++;
    SimStep step = {.kind = kind,
                    .traced = (unsigned)warp->traced,
                    .round = (*round)++,
                    .place = job_place(machine->job, machine_place(machine)),
                    .instruction = (unsigned)machine_note(machine)->ptx_line,
                    .mask = machine->lanes.mask};
    g_array_append_val(machine->steps, step);
    return &g_array_index(machine->steps, SimStep, machine->steps->len - 1);
}

void trace_line(Machine *machine) {
    Warp *warp = machine->warp;
    uint32_t place = machine_place(machine), mask = machine->lanes.mask;
    if (!place || (place == warp->traced_place && mask == warp->traced_mask)) return;
    warp->traced_place = place;
    warp->traced_mask = mask;
    add(machine, SIM_STEP_LINE);
}

void trace_access(Machine *machine, const Array *array, uint32_t lanes, unsigned units,
                  unsigned least) {
    const MemoryRequest *request = &machine->request;
    SimStep *step = add(machine, SIM_STEP_ACCESS);
    if (!step) return;
    step->mask = lanes;
    step->array = array->is;
    if (!step->array.element_bytes) step->array.element_bytes = request->bytes;
    step->access = request->access;
    step->access_bytes = request->counted_bytes;
    step->units = units;
    step->least = least;
    FOR_EACH_ACTIVE (lane, lanes)
        step->offsets[lane] = (int64_t)request->offsets[lane] + request->counted_offset;
}

static SimPlace start_of(const Machine *machine, uint32_t segment) {
    const Code *code = machine->frame->code;
    uint32_t place = code->notes[code->segments[segment].ops - code->ops].place;
    return job_place(machine->job, place ? place : machine->frame->place);
}

void trace_branch(Machine *machine, uint32_t taken) {
    SimStep *step = add(machine, SIM_STEP_BRANCH);
    if (!step) return;
    step->taken = taken;
    step->taken_place = start_of(machine, machine->segment->taken);
    step->other_place = start_of(machine, machine->segment->next);
}

void trace_barrier(Machine *machine) {
    add(machine, SIM_STEP_BARRIER);
}
