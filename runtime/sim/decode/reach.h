// What loads, stores and atomics have in common: an address, and a place in the memory model.
#pragma once

#include "sim/decode/decoder.h"
#include "sim/machine/access.h"
#include "sim/machine/bounds.h"
#include "sim/machine/signal.h"
#include "sim/machine/taint.h"

// The `data` of an op that reaches memory. The address is its first operand.
typedef struct {
    uint64_t offset;
    bool shared;
    uint8_t bytes, count; // Of all its elements.
    bool is_signed;
    Strength strength;
    uint8_t modifiers; // Those of signal.h.
    bool cached;       // A load through the read-only cache.
    bool polls;        // An atomic that only reads.
    uint8_t counted_bytes;
    int counted_offset;
    Combine *combine;
    bool floating, combined, reads_old;
    uint8_t sum_type;           // Of an atomic: as in a MemoryRequest.
    const Subscript *subscript; // NULL but for a load or a store in debug code.
    bool has_rows;              // Its subscript has levels.
} Reach;

// Takes the modifiers of ordering, scope and caching.
void reach_take_order(SimDecoder *decoder, Reach *reach);
// Adds the address as an operand. Set the size first.
void reach_decode(SimDecoder *decoder, Reach *reach, const PtxOperand *address, SimSpace space);

SIM_INLINE void reach_addresses(const SimLanes *lanes, SimSlot slot, const Reach *reach,
                                uint64_t *restrict at) {
    uint64_t offset = reach->offset;
    if (!(slot & SIM_SLOT_WIDE)) {
        const uint32_t *base = sim_slot(lanes, slot);
        uint64_t window = reach->shared ? window_start(WINDOW_SHARED) : 0;
        FOR_EACH_LANE_APART (i) at[i] = window | (uint32_t)(base[i] + (uint32_t)offset);
    } else if (reach->shared) {
        const uint64_t *base = sim_slot(lanes, slot);
        FOR_EACH_LANE_APART (i) at[i] = window_start(WINDOW_SHARED) | (uint32_t)(base[i] + offset);
    } else {
        const uint64_t *base = sim_slot(lanes, slot);
        FOR_EACH_LANE_APART (i) at[i] = base[i] + offset;
    }
}

SIM_INLINE MemoryRequest *reach_begin(Machine *machine, const SimOp *op, SimAccess access) {
    const Reach *reach = op->data;
    MemoryRequest *request = access_begin(machine, access, reach->bytes);
    reach_addresses(&machine->lanes, op->in[0], reach, request->at);
    if (request->counted_bytes) request->counted_bytes = reach->counted_bytes;
    request->counted_offset = reach->counted_offset;
    const Taint *taint = taint_of(machine->frame, op->in[0], request->mask);
    if (taint) taint_address(machine, taint, access == SIM_LOAD && reach->strength == PLAIN);
    request->subscript = reach->subscript;
    if (reach->has_rows && machine->hazards) bounds_check_rows(machine, reach->subscript);
    if (access == SIM_LOAD && reach->cached) request->role = ROLE_CACHED;
    if (reach->strength == PLAIN && !(access == SIM_STORE && machine->warp->fenced)) return request;
    request->strength = reach->strength;
    request->modifiers = reach->modifiers;
    request->result_used = machine_result_used(machine);
    if (machine->hazards) signal_begin(machine);
    return request;
}
