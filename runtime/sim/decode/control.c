// Branches, calls and the ends of threads. A branch's target is an instruction's index until the
// function is finished.
#include "sim/decode/families.h"
#include "sim/decode/symbols.h"
#include "sim/machine/machine.h"

static bool is_target(const PtxOperand *operand) {
    return operand && operand->kind == PTX_LABEL && operand->index != PTX_NOWHERE;
}

bool decode_bra(SimDecoder *decoder, const PtxInstruction *instruction) {
    const PtxOperand *target = decoder_operand(decoder, 0);
    sim_take(decoder, "uni");
    if (!is_target(target)) return false;
    if (!instruction->guard) {
        decoder_exit(decoder, EXIT_JUMP, NULL, 0)->next = target->index | TO_INSTRUCTION;
        return true;
    }
    PtxOperand condition = *instruction->guard;
    condition.negated = false;
    sim_decode_in(decoder, &condition, SIM_PRED);
    uint32_t flip = instruction->guard->negated ? UINT32_MAX : 0;
    decoder_exit(decoder, EXIT_BRANCH, NULL, flip)->taken = target->index | TO_INSTRUCTION;
    return true;
}

// Lanes that disagree on where to go take such a way out one group at a time, so it must have a
// segment to itself. The operands that have been added stay for it.
static void start_own_segment(SimDecoder *decoder) {
    unsigned outs = decoder->out_count, ins = decoder->in_count;
    decoder->out_count = decoder->in_count = 0;
    decoder_exit(decoder, EXIT_JUMP, NULL, 0);
    decoder->out_count = outs;
    decoder->in_count = ins;
}

bool decode_brx(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    const PtxOperand *label = decoder_operand(decoder, 1);
    sim_take(decoder, "uni");
    if (!sim_take(decoder, "idx") || !is_target(label)) return false;
    const PtxInstruction *table =
        &g_array_index(decoder->body.instructions, PtxInstruction, label->index);
    uint32_t *targets = ARENA_NEW(decoder_arena(decoder), uint32_t, table->operand_count);
    for (unsigned i = 0; i < table->operand_count; i++) {
        if (!is_target(&table->operands[i])) return false;
        targets[i] = table->operands[i].index | TO_INSTRUCTION;
    }
    sim_decode_in(decoder, decoder_operand(decoder, 0), SIM_U32);
    start_own_segment(decoder);
    Segment *segment = decoder_exit(decoder, EXIT_TABLE, NULL, 0);
    segment->targets = targets;
    segment->target_count = table->operand_count;
    return true;
}

static Passed decode_passed(SimDecoder *decoder, const PtxOperand *operand, bool is_result) {
    const Local *local =
        operand->kind == PTX_SYMBOL ? symbols_local(decoder, operand->symbol) : NULL;
    if (local && local->on_stack)
        return (Passed){(uint32_t)operand->symbol->bytes, true, local->offset};
    if (local) operand = &local->in_register;
    decoder->unknown |= operand->kind != PTX_REGISTER;
    Passed passed = {.at = decoder->out_count + decoder->in_count};
    (is_result ? sim_decode_out : sim_decode_in)(decoder, operand, operand->type);
    return passed;
}

// call (results), function, (arguments), prototype
bool decode_call(SimDecoder *decoder, const PtxInstruction *instruction) {
    static const PtxOperand none = {PTX_LIST};
    bool returns = instruction->operand_count && instruction->operands[0].kind == PTX_LIST;
    const PtxOperand *results = returns ? instruction->operands : &none;
    const PtxOperand *function = decoder_operand(decoder, returns);
    const PtxOperand *arguments = decoder_operand(decoder, returns + 1u);
    if (!arguments || arguments->kind != PTX_LIST) arguments = &none;
    sim_take(decoder, "uni");
    if (!function) return false;

    Passed *passed = ARENA_NEW(decoder_arena(decoder), Passed, results->count + arguments->count);
    FunctionCall call = {-1, results->count, 0, passed};
    for (unsigned i = 0; i < results->count; i++)
        passed[call.count++] = decode_passed(decoder, &results->items[i], true);
    for (unsigned i = 0; i < arguments->count; i++)
        passed[call.count++] = decode_passed(decoder, &arguments->items[i], false);
    if (function->kind == PTX_SYMBOL && function->symbol->is_function) {
        call.function = (int32_t)function->symbol->index;
        g_array_append_val(decoder->code->callees, function->symbol->index);
    } else {
        sim_decode_in(decoder, function, SIM_U64);
        start_own_segment(decoder);
        decoder->code->calls_by_address = true;
    }
    decoder_exit(decoder, EXIT_CALL, sim_decode_keep(decoder, &call, sizeof call), 0);
    return true;
}

bool decode_ret(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    sim_take(decoder, "uni");
    for (unsigned i = 0; i < decoder->function->result_count; i++) {
        const Local *result = &decoder->locals[i];
        if (!result->on_stack)
            sim_decode_in(decoder, &result->in_register, result->in_register.type);
    }
    return decoder_exit(decoder, EXIT_RETURN, NULL, 0);
}

bool decode_exit(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    return decoder_exit(decoder, EXIT_THREAD, NULL, 0);
}

SIM_PLAIN_MEANING(fault) {
    machine_fault(machine_of(lanes), op->mode, first_lane(lanes->mask), "%s",
                  (const char *)op->data);
}

void decode_fault(SimDecoder *decoder, SimFaultKind kind, const char *message) {
    decoder_emit_own(decoder, &fault, sim_decode_keep(decoder, message, strlen(message) + 1))
        ->mode = kind;
    decoder_exit(decoder, EXIT_THREAD, NULL, 0);
}

bool decode_trap(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    decode_fault(decoder, SIM_FAULT_TRAP, "a thread ran a trap instruction");
    return true;
}
