// Unwritten values. Reading one is no hazard, since sound code copies padding and computes lanes
// that it then ignores. Its bits are followed through registers and memory until one decides a
// branch or an address, is printed, or reaches global memory, where spill.h takes over. A value
// that was read past the end of its row is followed in the same way.
#pragma once

#include "sim/machine/machine.h"

// NULL unless one of `lanes` has unwritten bits in this register.
SIM_INLINE const Taint *taint_of(const Frame *frame, SimSlot slot, uint32_t lanes) {
    if (!frame->tainted || (slot & SIM_BANK_MASK) != SIM_BANK_FRAME) return NULL;
    const Taint *taint = frame->taints[slot / VECTOR_BYTES];
    return taint && taint->lanes & lanes ? taint : NULL;
}

// Gives a register's `lanes` the bits of `from`, or makes them written if that is NULL.
void taint_put(Frame *frame, SimSlot slot, uint32_t lanes, const Taint *from);
void taint_forget(Frame *frame);
void taint_free(Frame *frame);
// Passes unwritten bits through the current op, before it runs.
void taint_flow(Machine *machine);

void taint_report(Machine *machine, const UnwrittenOrigin *origin, unsigned lane, SimUse use);
// The same for a value that is only kept in global memory, and so may never reach a result.
void taint_report_kept(Machine *machine, const UnwrittenOrigin *origin, unsigned lane, SimUse use);
// Reports the register's use, if an active lane of it is unwritten.
SIM_INLINE void taint_use(Machine *machine, SimSlot slot, SimUse use) {
    const Taint *taint = taint_of(machine->frame, slot, machine->lanes.mask);
    if (!taint) return;
    unsigned lane = first_lane(taint->lanes & machine->lanes.mask);
    taint_report(machine, &taint->origins[lane], lane, use);
}

// Some of the request's addresses have unwritten bits. A load from a table at a clamped index is
// safe whatever they are, so where the job follows addresses, it only spoils what is loaded.
void taint_address(Machine *machine, const Taint *address, bool is_plain_load);
// One such load has missed its array. Starts again, with every such address counted as a use.
G_GNUC_NORETURN void taint_distrust_addresses(Machine *machine);
// Gives the job's `unwritten_byte` to what the request has loaded unwritten.
void taint_fill_unwritten(Machine *machine);

// Between the request's unwritten bytes and the registers that hold its elements.
void taint_after_load(Machine *machine, const SimSlot *slots, unsigned count);
void taint_before_store(Machine *machine, const SimSlot *slots, unsigned count);
// A lane of the request has read unwritten `bytes`. `stored` is NULL if nothing put them there.
void taint_loaded(Machine *machine, unsigned lane, unsigned bytes, const UnwrittenOrigin *stored,
                  const Array *array, uint64_t offset);
// Where the unwritten value in a word of memory came from, if a store put it there; or NULL.
const UnwrittenOrigin *taint_stored_at(const Machine *machine, const void *word);
void taint_note_stored(Machine *machine, const void *word, const UnwrittenOrigin *origin,
                       SimSpace space);
// The bytes that a lane of the request has stored unwritten count as unwritten in the view.
void taint_mark_unwritten(const Machine *machine, MemoryView *view, unsigned lane);
// The same, and notes their origin.
void taint_store_in_view(Machine *machine, MemoryView *view, unsigned lane);
