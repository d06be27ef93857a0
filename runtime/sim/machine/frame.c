#include "sim/machine/frame.h"

#include "sim/machine/stack.h"
#include "sim/machine/taint.h"
#include "sim/thread_limits.h"

enum { DEEPEST_CALL = 2048 };

static Routine *routine_of(Machine *machine, const Code *code) {
    Routine **known = &machine->routines[code->index];
    if (*known) return *known;
    *known = g_new(Routine, 1);
    **known =
        (Routine){code, g_new0(OpSite, code->op_count), g_new0(SegmentCount, code->segment_count)};
    g_ptr_array_add(machine->routine_list, *known);
    return *known;
}

void routine_free(void *pointer) {
    Routine *routine = pointer;
    for (uint32_t i = 0; i < routine->code->op_count; i++) g_aligned_free(routine->sites[i].shape);
    g_free(routine->sites);
    g_free(routine->counts);
    g_free(routine->rounds);
    g_free(routine);
}

static Frame *take_frame(Machine *machine, const Code *code) {
    Routine *routine = routine_of(machine, code);
    Frame *frame = routine->spare;
    if (frame) {
        routine->spare = frame->parent;
        return frame;
    }
    machine_hold(machine, code->frame_bytes);
    frame = g_new(Frame, 1);
    *frame = (Frame){
        .routine = routine, .code = code, .registers = g_aligned_alloc0(1, code->frame_bytes, 64)};
    g_ptr_array_add(machine->frames, frame);
    return frame;
}

void frame_free(void *pointer) {
    Frame *frame = pointer;
    taint_free(frame);
    g_aligned_free(frame->registers);
    g_free(frame);
}

// What an earlier call left there would depend on how blocks fell to threads.
static void unset_register(const Machine *machine, Frame *frame, const Unset *unset) {
    bool wide = unset->slot & SIM_SLOT_WIDE;
    memset(frame->registers + (unset->slot & ~(SimSlot)SIM_SLOT_FLAGS), 0,
           (size_t)VECTOR_BYTES << wide);
    if (!machine->hazards || !unset->variable) return;
    Taint taint = {SIM_ALL_LANES};
    FOR_EACH_LANE (i) {
        taint.bits[i] = wide ? UINT64_MAX : UINT32_MAX;
        taint.origins[i].array = unset->variable;
    }
    taint_put(frame, unset->slot, frame->lanes, &taint);
}

static bool passes_on_stack(const Code *code) {
    for (unsigned i = 0; code && i < code->passed_count; i++) {
        if (code->passed[i].on_stack) return true;
    }
    return false;
}

// The least that a GPU's frame for a recursive function holds: its arrays and its return address.
// Structs that are passed lie on the simulator's stack, and a GPU may have them in registers.
static uint64_t least_frame_bytes(const Program *program, const Code *code) {
    enum { RETURN_ADDRESS_BYTES = 8, WIDEST_PADDING = 12 };
    bool is_all_arrays = code->stack_bytes && !passes_on_stack(code);
    for (unsigned i = 0; i < code->callees->len; i++)
        is_all_arrays &=
            !passes_on_stack(program->codes[g_array_index(code->callees, uint32_t, i)]);
    return RETURN_ADDRESS_BYTES + (is_all_arrays ? code->stack_bytes - WIDEST_PADDING : 0);
}

// The driver enlarges every thread's stack for the calls that it can foresee, in any kernel so far.
static void check_recursion(Machine *machine, const Code *code, const Frame *parent,
                            uint32_t lanes) {
    const Program *program = machine->job->program;
    uint64_t limit = sim_memory_limits(program->memory)->stack_bytes;
    uint64_t each = least_frame_bytes(program, code), depth = 1, room = limit;
    if (program->is_debug || (parent->depth + 1) * each <= limit) return;
    for (const Frame *frame = parent; frame; frame = frame->parent) depth += frame->code == code;
    for (unsigned i = 0; i < program->function_count; i++)
        room += program->codes[i] ? program->codes[i]->stack_bytes : 0;
    if (depth > 1 && depth * each > room)
        machine_fault(machine, SIM_FAULT_STACK, first_lane(lanes),
                      "recursion overflows a thread's stack of %" G_GUINT64_FORMAT " bytes; use a "
                      "loop, or in a program raise cudaLimitStackSize with cudaDeviceSetLimit",
                      limit);
}

Frame *frame_open(Machine *machine, const Code *code, Frame *parent, uint32_t lanes) {
    uint32_t stack_start = parent ? parent->stack_start + parent->code->stack_bytes : 0;
    if (parent && parent->depth == DEEPEST_CALL)
        machine_fault(machine, SIM_FAULT_STACK, first_lane(lanes),
                      "calls are nested more than %d deep", DEEPEST_CALL);
    if (parent) check_recursion(machine, code, parent, lanes);
    if (code->stack_bytes >= STACK_BYTES - stack_start)
        machine_fault(machine, SIM_FAULT_STACK, first_lane(lanes),
                      "a thread needs more than %d KiB of local memory", STACK_BYTES / 1024);
    Frame *frame = take_frame(machine, code);
    frame->parent = parent;
    frame->lanes = lanes;
    frame->stack_start = stack_start;
    frame->depth = parent ? parent->depth + 1 : 0;
    frame->call = parent ? machine->strand->at : 0;
    frame->place = parent ? machine_place(machine) : 0;
    frame->path = parent ? (parent->path + frame->call + 1) * 0x9e3779b97f4a7c15u : 0;
    frame->result_used = parent && machine_result_used(machine);
    if (code->stack_bytes) stack_open(machine, frame);
    for (unsigned i = 0; i < code->unset_count; i++)
        unset_register(machine, frame, &code->unset[i]);
    return frame;
}

void frame_leave(Frame *frame, uint32_t lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes) return;
    taint_forget(frame);
    frame->parent = frame->routine->spare;
    frame->routine->spare = frame;
}

static bool fits(const FunctionCall *call, const SimOp *op, const Code *callee) {
    if (callee->is_kernel) return false;
    if (call->count != callee->passed_count || call->result_count != callee->result_count)
        return false;
    for (unsigned i = 0; i < call->count; i++) {
        const Passed *ours = &call->passed[i], *theirs = &callee->passed[i];
        if (ours->on_stack != theirs->on_stack) return false;
        if (ours->on_stack ? ours->bytes != theirs->bytes
                           : (op->slots[ours->at] ^ theirs->at) & SIM_SLOT_WIDE)
            return false;
    }
    return true;
}

// Copies the active lanes of a register from the frame that the machine sees to another.
SIM_INLINE void pass(Machine *machine, Frame *to, SimSlot target, SimSlot source) {
    SimLanes *lanes = &machine->lanes;
    const void *value = sim_slot(lanes, source);
    lanes->banks[SIM_BANK_FRAME] = to->registers;
    if (target & SIM_SLOT_WIDE)
        sim_put(lanes, target, value, 8);
    else
        sim_put(lanes, target, value, 4);
    lanes->banks[SIM_BANK_FRAME] = machine->frame->registers;
    if (machine->frame->tainted || to->tainted)
        taint_put(to, target, lanes->mask, taint_of(machine->frame, source, lanes->mask));
}

void frame_call(Machine *machine, const Code *callee) {
    Strand *strand = machine->strand;
    const SimOp *op = machine->op;
    const FunctionCall *call = op->data;
    if (!fits(call, op, callee))
        machine_fault(machine, SIM_FAULT_ADDRESS, first_lane(strand->mask),
                      "this call's arguments are not those that %s takes", callee->name);
    Frame *caller = strand->frame, *frame = frame_open(machine, callee, caller, strand->mask);
    for (unsigned i = call->result_count; i < call->count; i++) {
        const Passed *from = &call->passed[i], *to = &callee->passed[i];
        if (from->on_stack)
            stack_copy(machine, frame->stack_start + to->at, caller->stack_start + from->at,
                       to->bytes);
        else
            pass(machine, frame, to->at, op->slots[from->at]);
    }
    strand->frame = frame;
    strand->at = 0;
}

void frame_return(Machine *machine) {
    Strand *strand = machine->strand;
    Frame *frame = strand->frame, *caller = frame->parent;
    const Segment *segment = &caller->code->segments[frame->call];
    const FunctionCall *call = segment->end->data;
    for (unsigned i = 0; i < call->result_count; i++) {
        const Passed *to = &call->passed[i], *from = &frame->code->passed[i];
        if (from->on_stack)
            stack_copy(machine, caller->stack_start + to->at, frame->stack_start + from->at,
                       to->bytes);
        else
            pass(machine, caller, segment->end->slots[to->at], from->at);
    }
    strand->frame = caller;
    strand->at = segment->next;
    frame_leave(frame, strand->mask);
}
