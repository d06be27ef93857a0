// cp.async.bulk, which is what cuda::memcpy_async becomes from sm_90 on. The copy is made at once,
// by the thread that asks for it, and is not counted: it does not pass through a warp's lanes.
#include "sim/decode/families.h"
#include "sim/decode/reach.h"

static void copy_piece(Machine *machine, unsigned lane, uint64_t to, uint64_t from) {
    uint32_t unwritten = 0;
    for (SimAccess access = SIM_LOAD; access <= SIM_STORE; access++) {
        MemoryRequest *request = access_begin(machine, access, WIDEST_ACCESS);
        request->mask = 1u << lane;
        request->counted_bytes = 0;
        request->unwritten_lanes = unwritten;
        request->at[lane] = access == SIM_LOAD ? from : to;
        access_serve(machine);
        unwritten = request->unwritten_lanes;
    }
}

SIM_PLAIN_MEANING(copy_bulk) {
    const uint32_t MOST_BYTES = 1 << 20;
    Machine *machine = machine_of(lanes);
    const Reach *reach = op->data;
    const uint32_t *bytes = sim_in(op, lanes, 2);
    uint64_t to[SIM_LANES], from[SIM_LANES];
    reach_addresses(lanes, op->slots[0], &reach[0], to);
    reach_addresses(lanes, op->slots[1], &reach[1], from);
    FOR_EACH_ACTIVE (lane, lanes->mask) {
        if (bytes[lane] % WIDEST_ACCESS || bytes[lane] >= MOST_BYTES)
            machine_fault(machine, SIM_FAULT_MISALIGNED, lane,
                          "a bulk copy takes a multiple of 16 bytes below 1 MB, not %u",
                          bytes[lane]);
        for (uint32_t at = 0; at < bytes[lane]; at += WIDEST_ACCESS)
            copy_piece(machine, lane, to[lane] + at, from[lane] + at);
    }
}

bool decode_bulk(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    if (sim_take(decoder, "commit_group")) return true;
    if (sim_take(decoder, "wait_group")) {
        sim_take(decoder, "read");
        return true;
    }
    Reach reach[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        reach_decode(decoder, &reach[i], decoder_operand(decoder, i), decoder_take_space(decoder));
    sim_decode_in(decoder, decoder_operand(decoder, 2), SIM_U32);
    decoder_emit_own(decoder, &copy_bulk, sim_decode_keep(decoder, reach, sizeof reach));
    if (!sim_take(decoder, "mbarrier::complete_tx::bytes")) return sim_take(decoder, "bulk_group");
    decode_bytes_landed(decoder, decoder_operand(decoder, 3), decoder_operand(decoder, 2));
    return true;
}
