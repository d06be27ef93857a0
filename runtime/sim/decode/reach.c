#include "sim/decode/reach.h"

#include "sim/decode/symbols.h"

void reach_take_order(SimDecoder *decoder, Reach *reach) {
    enum { WEAK, IS_VOLATILE, RELAXED, ACQUIRE, RELEASE, BOTH };
    static const char *const orders[] = {"weak",    "volatile", "relaxed", "acquire",
                                         "release", "acq_rel",  NULL};
    static const char *const scopes[] = {"cta", "cluster", "gpu", "sys", NULL};
    static const char *const caches[] = {"ca", "cg", "cs", "lu", "cv", "wb", "wt", "mmio", NULL};
    static const char *const hints[] = {"L1::", "L2::", NULL};
    int order = sim_take_one(decoder, orders);
    if (order > WEAK) reach->strength = order == IS_VOLATILE ? VOLATILE : STRONG;
    if (order >= RELEASE) reach->modifiers |= SIGNAL_RELEASES;
    if (order == ACQUIRE || order == BOTH) reach->modifiers |= SIGNAL_ACQUIRES;
    if (sim_take_one(decoder, scopes) == 0) reach->modifiers |= SIGNAL_BLOCK_ONLY;
    reach->cached = sim_take(decoder, "nc");
    while (sim_take_one(decoder, caches) >= 0) continue;
    decoder_take_prefixes(decoder, hints);
}

void reach_decode(SimDecoder *decoder, Reach *reach, const PtxOperand *address, SimSpace space) {
    const PtxInstruction *instruction = decoder->instruction;
    if (!address || address->kind != PTX_ADDRESS || address->count != 1) {
        decoder->unknown = true;
        return;
    }
    const PtxOperand *base = address->items;
    SimSlot slot = symbols_frame_address(decoder, base, address->value);
    reach->offset = slot == NO_SLOT ? address->value : 0;
    reach->shared = space == SIM_SPACE_SHARED ||
                    (base->kind == PTX_SYMBOL && base->symbol->space == SIM_SPACE_SHARED);
    decoder_in(decoder, slot == NO_SLOT ? decoder_read(decoder, base, SIM_NO_TYPE) : slot);
    reach->counted_bytes = instruction->merged_bytes ? instruction->merged_bytes : reach->bytes;
    reach->counted_offset = instruction->merged_offset;
    if (instruction->merged_away || space == SIM_SPACE_PARAMETER) reach->counted_bytes = 0;
}
