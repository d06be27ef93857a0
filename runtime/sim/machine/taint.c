#include "sim/machine/taint.h"

#include "sim/bits.h"
#include "sim/machine/bounds.h"
#include "sim/machine/hazard.h"

enum { MOST_ORIGINS = 1 << 18, MOST_MOVED = 8 };

typedef struct {
    UnwrittenOrigin origin;
    uint64_t ordinal; // Shared memory and stacks are used again by the next block.
} Stored;

void taint_put(Frame *frame, SimSlot slot, uint32_t lanes, const Taint *from) {
    uint32_t added = from ? from->lanes & lanes : 0;
    if (!added && !frame->tainted) return;
    if (!frame->taints) frame->taints = g_new0(Taint *, frame->code->frame_bytes / VECTOR_BYTES);
    Taint **place = &frame->taints[slot / VECTOR_BYTES];
    if (!*place && !added) return;
    if (!*place) *place = g_new0(Taint, 1);
    Taint *taint = *place;
    frame->tainted -= taint->lanes != 0;
    taint->lanes = (taint->lanes & ~lanes) | added;
    frame->tainted += taint->lanes != 0;
    FOR_EACH_ACTIVE (lane, added) {
        taint->bits[lane] = from->bits[lane];
        taint->origins[lane] = from->origins[lane];
    }
}

void taint_forget(Frame *frame) {
    frame->choosing = 0;
    for (uint32_t i = 0; frame->tainted; i++) {
        Taint *taint = frame->taints[i];
        frame->tainted -= taint && taint->lanes;
        if (taint) taint->lanes = 0;
    }
}

void taint_free(Frame *frame) {
    for (uint32_t i = 0; frame->taints && i < frame->code->frame_bytes / VECTOR_BYTES; i++)
        g_free(frame->taints[i]);
    g_free(frame->taints);
    g_free(frame->choices);
}

static uint64_t bits_of(const Machine *machine, unsigned operand, unsigned lane) {
    const SimOp *op = machine->op;
    const Taint *taint = taint_of(machine->frame, op->slots[op->outs + operand], 1u << lane);
    return taint ? taint->bits[lane] : 0;
}

static uint64_t value_of(const Machine *machine, unsigned operand, unsigned lane) {
    return slot_lane(&machine->lanes, machine->op->slots[machine->op->outs + operand], lane);
}

// Runs the op itself on the unwritten bits, in place of the operands that it moves.
static void move_bits(const Machine *machine, unsigned moved, uint64_t results[][SIM_LANES]) {
    const SimOp *op = machine->op;
    _Alignas(64) uint64_t vectors[MOST_MOVED][SIM_LANES] = {0};
    SimSlot slots[MOST_MOVED] = {0};
    SimLanes lanes = {.banks = {(char *)vectors}, .mask = SIM_ALL_LANES};
    for (unsigned i = 0; i < op->outs + op->ins; i++) {
        slots[i] = (SimSlot)(i * sizeof *vectors) | (op->slots[i] & SIM_SLOT_WIDE);
        if (i < op->outs) continue;
        uint64_t values[SIM_LANES];
        unsigned operand = i - op->outs;
        FOR_EACH_LANE (lane)
            values[lane] = (operand < moved ? bits_of : value_of)(machine, operand, lane);
        slot_put(&lanes, slots[i], values);
    }
    SimOp copy = *op;
    op_set_slots(&copy, slots);
    op->run(&copy, &lanes);
    for (unsigned i = 0; i < op->outs; i++)
        FOR_EACH_LANE (lane) results[i][lane] = slot_lane(&lanes, slots[i], lane);
}

// One lane's unwritten bits for an op that does not merely move them, and the operand to blame.
static uint64_t combine_bits(const Machine *machine, Flow flow, unsigned lane, unsigned *blamed) {
    if (flow == FLOW_MOVE) return UINT64_MAX;
    uint64_t a = bits_of(machine, 0, lane), b = bits_of(machine, 1, lane);
    if (flow == FLOW_SELECT) {
        *blamed = bits_of(machine, 2, lane) ? 2 : !value_of(machine, 2, lane);
        return *blamed == 2 ? UINT64_MAX : bits_of(machine, *blamed, lane);
    }
    if (flow == FLOW_XOR) return a | b;
    uint64_t flip = flow == FLOW_OR ? UINT64_MAX : 0;
    return (a & b) | (a & (value_of(machine, 1, lane) ^ flip)) |
           (b & (value_of(machine, 0, lane) ^ flip));
}

// All the bits of one of the current op's results.
static uint64_t width_of(const Machine *machine, unsigned result) {
    if (machine->op->slots[result] & SIM_SLOT_WIDE) return UINT64_MAX;
    return bits_low(machine_note(machine)->narrow ? 16 : 32);
}

static void spread(Machine *machine, uint32_t spoilt) {
    const SimOp *op = machine->op;
    const Note *note = machine_note(machine);
    Flow flow = note->flow;
    uint64_t moved[MOST_MOVED][SIM_LANES], bits[SIM_LANES];
    uint32_t only_moved = flow == FLOW_MOVE ? spoilt : 0;
    Taint result;
    if (only_moved) move_bits(machine, note->moved, moved);
    FOR_EACH_ACTIVE (lane, spoilt) {
        unsigned blamed = op->ins - 1u;
        while (!bits_of(machine, blamed, lane)) blamed--;
        if (blamed >= note->moved) only_moved &= ~(1u << lane);
        bits[lane] = combine_bits(machine, flow, lane, &blamed);
        const Taint *from = taint_of(machine->frame, op->slots[op->outs + blamed], 1u << lane);
        UnwrittenOrigin *origin = &result.origins[lane];
        *origin = from ? from->origins[lane] : (UnwrittenOrigin){0};
        // A variable that was never set is blamed on the line that first does more than copy it.
        if (!origin->place && flow != FLOW_MOVE) origin->place = machine_place(machine);
    }
    for (unsigned i = 0; i < op->outs; i++) {
        uint64_t width = width_of(machine, i);
        result.lanes = 0;
        FOR_EACH_ACTIVE (lane, spoilt) {
            result.bits[lane] = (only_moved >> lane & 1 ? moved[i][lane] : bits[lane]) & width;
            if (result.bits[lane]) result.lanes |= 1u << lane;
        }
        taint_put(machine->frame, op->slots[i], machine->lanes.mask, &result);
    }
}

// Arithmetic spoils the whole of each result, and the last unwritten operand takes the blame.
static void mix(Machine *machine, uint32_t spoilt) {
    const SimOp *op = machine->op;
    uint32_t place = machine_place(machine), left = spoilt;
    Taint result;
    result.lanes = spoilt;
    for (unsigned i = op->ins; left && i-- > 0;) {
        const Taint *from = taint_of(machine->frame, op->slots[op->outs + i], left);
        FOR_EACH_ACTIVE (lane, from ? from->lanes & left : 0) {
            UnwrittenOrigin *origin = &result.origins[lane];
            *origin = from->origins[lane];
            origin->computed = true;
            if (!origin->place) origin->place = place;
            left &= ~(1u << lane);
        }
    }
    for (unsigned i = 0; i < op->outs; i++) {
        uint64_t width = width_of(machine, i);
        FOR_EACH_LANE (lane) result.bits[lane] = width;
        taint_put(machine->frame, op->slots[i], machine->lanes.mask, &result);
    }
}

void taint_flow(Machine *machine) {
    const SimOp *op = machine->op;
    uint32_t mask = machine->lanes.mask, spoilt = 0;
    if (machine_note(machine)->flow == FLOW_OWN) return;
    for (unsigned i = 0; i < op->ins; i++) {
        const Taint *taint = taint_of(machine->frame, op->slots[op->outs + i], mask);
        if (taint) spoilt |= taint->lanes & mask;
        if (taint && !op->outs) taint_use(machine, op->slots[i], SIM_USE_STORED);
    }
    const Note *note = machine_note(machine);
    if (spoilt && note->form == FORM_COPY)
        taint_put(machine->frame, op->out, mask, taint_of(machine->frame, op->in[0], mask));
    else if (spoilt)
        (note->flow == FLOW_MIX || op->outs + op->ins > MOST_MOVED ? mix : spread)(machine, spoilt);
    for (unsigned i = 0; !spoilt && i < op->outs; i++)
        taint_put(machine->frame, op->slots[i], mask, NULL);
}

static void add_hazard(Machine *machine, const UnwrittenOrigin *origin, unsigned lane, SimUse use,
                       ValueFate fate) {
    uint32_t place = machine_place(machine);
    Found found = {.array = origin->array, origin->place ? origin->place : place, place};
    found.hazard = (SimHazard){
        .kind = SIM_UNINITIALISED,
        .at = hazard_party(machine, lane, use == SIM_USE_ATOMIC ? SIM_ATOMIC : SIM_LOAD),
        .other = hazard_party(machine, lane, SIM_STORE),
        .has_other = true,
        .times = 1,
        .fate = fate,
        .use = use,
    };
    found.hazard.at.place = job_place(machine->job, found.place);
    hazard_add(machine, found, origin->offset, origin->bytes);
}

void taint_report(Machine *machine, const UnwrittenOrigin *origin, unsigned lane, SimUse use) {
    machine->used_unwritten = true;
    if (origin->stray) {
        bounds_note_use(machine, origin);
        return;
    }
    if (!origin->array) {
        Spot spot = {.place = origin->place, .thread = machine_thread(machine, lane)};
        Spot absent = {.thread = machine_thread(machine, (unsigned)origin->offset % SIM_LANES)};
        hazard_lanes(machine, &spot, &absent, (uint32_t)(origin->offset >> 8), RACE_ABSENT_LANE);
        return;
    }
    machine->steered |= use == SIM_USE_BRANCH || use == SIM_USE_ADDRESS;
    add_hazard(machine, origin, lane, use, FATE_USED);
}

void taint_report_kept(Machine *machine, const UnwrittenOrigin *origin, unsigned lane, SimUse use) {
    add_hazard(machine, origin, lane, use, FATE_UNUSED);
}

void taint_address(Machine *machine, const Taint *address, bool is_plain_load) {
    MemoryRequest *request = &machine->request;
    uint32_t lanes = address->lanes & request->mask;
    const UnwrittenOrigin *first = &address->origins[first_lane(lanes)];
    bool from_memory = first->array && first->array->is.space != SIM_SPACE_REGISTER;
    if (!is_plain_load || !from_memory || !machine->job->follows_addresses) {
        // Where such an address happens to point says nothing, so those lanes go no further.
        taint_report(machine, first, first_lane(lanes), SIM_USE_ADDRESS);
        request->mask &= ~lanes;
        memset(request->values, 0, sizeof request->values);
        return;
    }
    machine->followed_address = true;
    request->unwritten_addresses = request->unwritten_lanes = lanes;
    FOR_EACH_ACTIVE (lane, lanes) {
        request->unwritten[lane] = (uint16_t)bits_low(request->bytes);
        request->origins[lane] = address->origins[lane];
        request->origins[lane].computed = true;
    }
}

void taint_distrust_addresses(Machine *machine) {
    machine->job->follows_addresses = false;
    machine_leave(machine, AGAIN);
}

void taint_fill_unwritten(Machine *machine) {
    MemoryRequest *request = &machine->request;
    FOR_EACH_ACTIVE (lane, request->unwritten_lanes) {
        if (request->origins[lane].computed || request->origins[lane].stray) continue;
        FOR_EACH_ACTIVE (byte, request->unwritten[lane])
            request->values[lane * request->bytes + byte] = (char)machine->job->unwritten_byte;
    }
}

void taint_after_load(Machine *machine, const SimSlot *slots, unsigned count) {
    const MemoryRequest *request = &machine->request;
    unsigned bytes = request->bytes / count;
    for (unsigned i = 0; i < count; i++) {
        Taint taint;
        taint.lanes = 0;
        FOR_EACH_ACTIVE (lane, request->unwritten_lanes) {
            uint64_t bits = 0;
            for (unsigned byte = 0; byte < bytes; byte++)
                if (request->unwritten[lane] >> (i * bytes + byte) & 1) bits |= 0xffull << 8 * byte;
            taint.bits[lane] = bits;
            taint.origins[lane] = request->origins[lane];
            if (bits) taint.lanes |= 1u << lane;
        }
        taint_put(machine->frame, slots[i], machine->lanes.mask, &taint);
    }
}

void taint_before_store(Machine *machine, const SimSlot *slots, unsigned count) {
    MemoryRequest *request = &machine->request;
    unsigned bytes = request->bytes / count;
    memset(request->unwritten, 0, sizeof request->unwritten);
    for (unsigned i = 0; i < count; i++) {
        const Taint *taint = taint_of(machine->frame, slots[i], request->mask);
        FOR_EACH_ACTIVE (lane, taint ? taint->lanes & request->mask : 0) {
            // Memory knows only whole bytes. One that holds a written bit field counts as written.
            for (unsigned byte = 0; byte < bytes; byte++)
                if ((uint8_t)(taint->bits[lane] >> 8 * byte) == 0xff)
                    request->unwritten[lane] |= (uint16_t)(1u << (i * bytes + byte));
            if (!request->unwritten[lane]) continue;
            request->unwritten_lanes |= 1u << lane;
            request->origins[lane] = taint->origins[lane];
            if (!taint->origins[lane].place) request->origins[lane].place = machine_place(machine);
        }
    }
}

void taint_loaded(Machine *machine, unsigned lane, unsigned bytes, const UnwrittenOrigin *stored,
                  const Array *array, uint64_t offset) {
    MemoryRequest *request = &machine->request;
    // Its address has already spoilt it, whatever it finds there.
    if (request->unwritten_lanes >> lane & 1) return;
    UnwrittenOrigin here = {array, (int64_t)offset, machine_place(machine),
                            (uint8_t)request->bytes};
    request->unwritten_lanes |= 1u << lane;
    request->unwritten[lane] = (uint16_t)bytes;
    request->origins[lane] = stored ? *stored : here;
}

const UnwrittenOrigin *taint_stored_at(const Machine *machine, const void *word) {
    const Stored *stored = g_hash_table_lookup(machine->origins, word);
    if (!stored) return NULL;
    bool holds = stored->ordinal == UINT64_MAX || stored->ordinal == machine->block->ordinal;
    return holds ? &stored->origin : NULL;
}

void taint_note_stored(Machine *machine, const void *word, const UnwrittenOrigin *origin,
                       SimSpace space) {
    Stored stored = {*origin, space == SIM_SPACE_GLOBAL ? UINT64_MAX : machine->block->ordinal};
    if (g_hash_table_size(machine->origins) == MOST_ORIGINS)
        g_hash_table_remove_all(machine->origins);
    g_hash_table_insert(machine->origins, (void *)word, g_memdup2(&stored, sizeof stored));
}

void taint_mark_unwritten(const Machine *machine, MemoryView *view, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    uint64_t at = request->offsets[lane], bits = (uint64_t)request->unwritten[lane] << at % 64;
    __atomic_fetch_and(&view->written[at / 64], ~bits, __ATOMIC_RELAXED);
}

void taint_store_in_view(Machine *machine, MemoryView *view, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    if (!view->written) return;
    taint_mark_unwritten(machine, view, lane);
    for (unsigned done = 0; done < request->bytes; done += 4) {
        if (!(request->unwritten[lane] >> done & 0xf)) continue;
        taint_note_stored(machine, view->data + (request->offsets[lane] + done) / 4 * 4,
                          &request->origins[lane], view->array->is.space);
    }
}
