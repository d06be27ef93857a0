// cp.async.
#include "sim/decode/families.h"
#include "sim/decode/reach.h"
#include "sim/machine/copies.h"

// The operands are the source, the destination, and how many bytes to read; the rest are zero.
SIM_PLAIN_MEANING(copy_start) {
    Machine *machine = machine_of(lanes);
    const Reach *reach = op->data;
    const uint32_t *wanted = sim_in(op, lanes, 2);
    char values[SIM_LANES][WIDEST_ACCESS] = {0};
    uint64_t to[SIM_LANES], from[SIM_LANES];
    uint32_t whole = 0;
    reach_addresses(lanes, op->slots[0], &reach[0], from);
    reach_addresses(lanes, op->slots[1], &reach[1], to);
    FOR_EACH_ACTIVE (lane, lanes->mask) {
        if (wanted[lane] >= reach->bytes) whole |= 1u << lane;
        for (unsigned i = 0; wanted[lane] < reach->bytes && i < wanted[lane]; i++)
            values[lane][i] = (char)access_read(machine, lane, from[lane] + i, 1);
    }
    MemoryRequest *request = reach_begin(machine, op, SIM_LOAD);
    request->mask &= whole;
    access_serve(machine);
    FOR_EACH_ACTIVE (lane, lanes->mask & ~whole)
        memcpy(request->values + lane * reach->bytes, values[lane], reach->bytes);
    copies_start(machine, to);
}

SIM_PLAIN_MEANING(copy_commit) {
    (void)op;
    copies_commit(machine_of(lanes));
}

SIM_PLAIN_MEANING(copy_wait) {
    copies_wait(machine_of(lanes), (int32_t)op->mode);
}

static bool decode_copy(SimDecoder *decoder) {
    const PtxOperand *size = decoder_operand(decoder, 2), *wanted = decoder_operand(decoder, 3);
    bool hinted = sim_take(decoder, "L2::cache_hint");
    if (!size || size->kind != PTX_INTEGER ||
        (size->value != 4 && size->value != 8 && size->value != 16))
        return false;
    if (!wanted || (hinted && !decoder_operand(decoder, 4))) wanted = size;
    Reach reach[2] = {{.bytes = (uint8_t)size->value}};
    SimSpace to = decoder_take_space(decoder), from = decoder_take_space(decoder);
    reach_take_order(decoder, &reach[0]);
    reach_decode(decoder, &reach[0], decoder_operand(decoder, 1), from);
    reach_decode(decoder, &reach[1], decoder_operand(decoder, 0), to);
    // A predicate here says to ignore the source, and its negation is all ones or none.
    PtxOperand count = *wanted;
    count.negated ^= count.type == SIM_PRED;
    sim_decode_in(decoder, &count, SIM_U32);
    decoder_emit_own(decoder, &copy_start, sim_decode_keep(decoder, reach, sizeof reach));
    return to == SIM_SPACE_SHARED && from == SIM_SPACE_GLOBAL;
}

bool decode_cp(SimDecoder *decoder, const PtxInstruction *instruction) {
    const PtxOperand *groups = decoder_operand(decoder, 0);
    if (!sim_take(decoder, "async")) return false;
    if (sim_take(decoder, "bulk")) return decode_bulk(decoder, instruction);
    if (sim_take(decoder, "commit_group")) return sim_decode_emit(decoder, &copy_commit);
    if (sim_take(decoder, "wait_all")) {
        sim_decode_emit(decoder, &copy_wait)->mode = UINT32_MAX;
        return true;
    }
    if (sim_take(decoder, "wait_group")) {
        sim_decode_emit(decoder, &copy_wait)->mode = groups ? (uint32_t)groups->value : 0;
        return groups && groups->kind == PTX_INTEGER;
    }
    if (!sim_take(decoder, "mbarrier")) return decode_copy(decoder);
    // The copies land now, so the barrier has nothing more to wait for.
    sim_decode_emit(decoder, &copy_wait)->mode = UINT32_MAX;
    return sim_take(decoder, "arrive") && decode_copies_arrive(decoder, instruction);
}
