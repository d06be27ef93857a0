// Operands of every kind, as vectors.
#include "sim/decode/symbols.h"
#include "sim/machine/machine.h"

enum { LONGEST_CLOCK_STEP = 1 << 24 };

// There is no time here. The clock counts the warp's instructions, and each reading moves it on by
// an eighth of what has been skipped so far, so that a loop which waits for it soon ends.
SIM_PLAIN_MEANING(read_clock) {
    Machine *machine = machine_of(lanes);
    Warp *warp = machine->warp;
    uint64_t result[SIM_LANES];
    warp->waited += MIN(warp->waited / 8 + 1, LONGEST_CLOCK_STEP);
    uint64_t now = warp->cycles + warp->waited + (machine->instructions - machine->turn_start);
    FOR_EACH_LANE (i) result[i] = now >> op->mode;
    slot_put(lanes, op->slots[0], result);
}

static SimSlot lane_vector(SimDecoder *decoder, const char *name) {
    static const char *const names[] = {"%laneid",      "%lanemask_eq", "%lanemask_lt",
                                        "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        if (!g_str_equal(name, names[n])) continue;
        SimSlot slot = decoder->constants->len | SIM_BANK_CONSTANT;
        FOR_EACH_LANE (i) {
            uint32_t own = 1u << i, below = own - 1;
            uint32_t values[] = {i, own, below, below | own, ~(below | own), ~below};
            g_byte_array_append(decoder->constants, (const uint8_t *)&values[n], sizeof *values);
        }
        return slot;
    }
    return NO_SLOT;
}

static SimSlot special(SimDecoder *decoder, const char *name, bool wide) {
    enum { CLOCK = SIM_BANK_FRAME, FIXED = SIM_BANK_CONSTANT };
    // A block is a cluster of its own.
    static const struct {
        const char *name;
        unsigned bank, value;
    } specials[] = {
        {"%tid.", SIM_BANK_WARP, WARP_TID},
        {"%ntid.", SIM_BANK_BLOCK, BLOCK_NTID},
        {"%ctaid.", SIM_BANK_BLOCK, BLOCK_CTAID},
        {"%nctaid.", SIM_BANK_BLOCK, BLOCK_NCTAID},
        {"%clusterid.", SIM_BANK_BLOCK, BLOCK_CTAID},
        {"%nclusterid.", SIM_BANK_BLOCK, BLOCK_NCTAID},
        {"%warpid", SIM_BANK_WARP, WARP_ID},
        {"%smid", SIM_BANK_BLOCK, BLOCK_SMID},
        {"%nsmid", SIM_BANK_BLOCK, BLOCK_NSMID},
        {"%dynamic_smem_size", SIM_BANK_BLOCK, BLOCK_DYNAMIC_BYTES},
        {"%total_smem_size", SIM_BANK_BLOCK, BLOCK_TOTAL_BYTES},
        {"%envreg1", SIM_BANK_BLOCK, BLOCK_GRID_HIGH},
        {"%envreg2", SIM_BANK_BLOCK, BLOCK_GRID_LOW},
        {"%nwarpid", FIXED, 64},
        {"%gridid", FIXED, 1},
        {"%cluster_ctaid.", FIXED, 0},
        {"%cluster_nctaid.", FIXED, 1},
        {"%cluster_ctarank", FIXED, 0},
        {"%cluster_nctarank", FIXED, 1},
        {"%is_explicit_cluster", FIXED, 0},
        {"%clock", CLOCK},
        {"%clock64", CLOCK},
        {"%clock_hi", CLOCK, 32},
        {"%globaltimer", CLOCK},
        {"%globaltimer_lo", CLOCK},
        {"%globaltimer_hi", CLOCK, 32},
    };
    decoder->linker->program.syncs_grid |= g_str_equal(name, "%envreg1");
    size_t length = strlen(name);
    bool has_axis = length > 2 && name[length - 2] == '.' && strchr("xyz", name[length - 1]);
    unsigned axis = has_axis ? (unsigned)(name[--length] - 'x') : 0;
    if (g_str_has_prefix(name, "%tid.")) decoder->code->axes.thread |= 1u << axis;
    if (g_str_has_prefix(name, "%ctaid.") || g_str_has_prefix(name, "%clusterid."))
        decoder->code->axes.block |= 1u << axis;
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++) {
        if (strncmp(specials[i].name, name, length) != 0 || specials[i].name[length]) continue;
        if (!has_axis && name[length - 1] == '.') break;
        if (specials[i].bank == FIXED) return decoder_constant(decoder, specials[i].value, wide);
        if (specials[i].bank != CLOCK)
            return (specials[i].value + axis) * VECTOR_BYTES | specials[i].bank;
        SimSlot slot = decoder_new_register(decoder, wide);
        decoder_emit_aside(decoder, &read_clock, slot, NO_SLOT, NO_SLOT)->mode = specials[i].value;
        return slot;
    }
    if (!g_str_equal(name, "%reserved_smem_offset_1")) return lane_vector(decoder, name);
    g_array_append_val(decoder->code->shared, (uint32_t){SHARED_RESERVED});
    return decoder_constant(decoder, shared_address(SHARED_RESERVED), wide);
}

static SimSlot register_slot(const PtxOperand *operand) {
    return operand->index * VECTOR_BYTES | (type_is_wide(operand->type) ? SIM_SLOT_WIDE : 0);
}

static SimSlot as_it_is(SimDecoder *decoder, const PtxOperand *operand, SimType type) {
    bool wide = !type || type_is_wide(type);
    uint64_t bits = operand->value;
    switch (operand->kind) {
    case PTX_REGISTER: return operand->type == SIM_B128 ? NO_SLOT : register_slot(operand);
    case PTX_SPECIAL: return special(decoder, operand->name, wide);
    case PTX_SYMBOL: return symbols_address(decoder, operand->symbol, operand->value, wide);
    case PTX_INTEGER:
    case PTX_FLOAT:
        if (type && !ptx_constant_bits(operand, type, &bits)) return NO_SLOT;
        return decoder_constant(decoder, bits, wide);
    default: return NO_SLOT;
    }
}

static SimSlot through(SimDecoder *decoder, const SimMeaning *meaning, SimSlot slot, bool wide) {
    SimSlot result = decoder_new_register(decoder, wide);
    decoder_emit_aside(decoder, meaning, result, slot, NO_SLOT);
    return result;
}

SimSlot decoder_read(SimDecoder *decoder, const PtxOperand *operand, SimType type) {
    // {%r1} is a way of writing %r1.
    if (operand && operand->kind == PTX_VECTOR && operand->count == 1) operand = operand->items;
    SimSlot slot = operand && type != SIM_B128 ? as_it_is(decoder, operand, type) : NO_SLOT;
    bool wide = type_is_wide(type);
    if (slot == NO_SLOT || (operand->negated && slot & SIM_SLOT_WIDE)) {
        decoder->unknown = true;
        return decoder_constant(decoder, 0, wide);
    }
    if (operand->negated) slot = through(decoder, not_meaning, slot, false);
    if (!type || wide == !!(slot & SIM_SLOT_WIDE)) return slot;
    return through(decoder, wide ? widen_meanings[sim_type_is_signed(type)] : narrow_meaning, slot,
                   wide);
}

void sim_decode_in(SimDecoder *decoder, const PtxOperand *operand, SimType type) {
    decoder->unknown |= !type;
    decoder_in(decoder, decoder_read(decoder, operand, type));
}

void sim_decode_out(SimDecoder *decoder, const PtxOperand *operand, SimType type) {
    if (operand && operand->kind == PTX_VECTOR && operand->count == 1) operand = operand->items;
    bool wide = type_is_wide(type), is_register = operand && operand->kind == PTX_REGISTER;
    bool serves = is_register ? operand->type != SIM_B128 && type_is_wide(operand->type) >= wide
                              : operand && operand->kind == PTX_SINK;
    if (!serves || !type || type == SIM_B128 || decoder->out_count == MOST_OPERANDS) {
        decoder->unknown = true;
        return;
    }
    SimSlot slot = is_register ? register_slot(operand) : decoder_new_register(decoder, wide);
    if (slot & SIM_SLOT_WIDE && !wide) {
        Widening widening = {decoder_new_register(decoder, false), slot, sim_type_is_signed(type)};
        decoder->widenings[decoder->widening_count++] = widening;
        slot = widening.from;
    }
    decoder->narrow = is_register && sim_type_bytes(operand->type) <= 2;
    decoder->outs[decoder->out_count++] = slot;
}

void sim_decode_address(SimDecoder *decoder, const PtxOperand *operand) {
    if (!operand || operand->kind != PTX_ADDRESS || operand->count != 1) {
        decoder->unknown = true;
        return;
    }
    SimSlot slot = decoder_read(decoder, operand->items, SIM_U64);
    if (operand->value) {
        SimSlot sum = decoder_new_register(decoder, true);
        SimSlot offset = decoder_constant(decoder, operand->value, true);
        decoder_emit_aside(decoder, add_meanings[true], sum, slot, offset);
        slot = sum;
    }
    decoder_in(decoder, slot);
}
