// The short way for a load that does what it did last time, at another address.
#pragma once

#include "sim/machine/count.h"
#include "sim/machine/footprint.h"

// Where the first lane's data is, with the request counted; or NULL, if it must go the long way.
// `base` and `offset` make the addresses, and `window` is what they lack of being generic.
SIM_INLINE const char *repeat_load(Machine *machine, const OpSite *site, SimSlot base,
                                   uint64_t offset, uint64_t window, int counted_offset,
                                   bool counted) {
    Shape *shape = site->shape;
    uint64_t address, differs = 0;
    if (!site->repeats || machine->lanes.mask != SIM_ALL_LANES || machine->frame->tainted ||
        machine->warp->traced >= 0)
        return NULL;
    if (base & SIM_SLOT_WIDE) {
        const uint64_t *at = sim_slot(&machine->lanes, base);
        FOR_EACH_LANE (i) differs |= (at[i] - at[0]) ^ shape->relative[i];
        address = at[0] + offset;
    } else {
        const uint32_t *at = sim_slot(&machine->lanes, base);
        uint32_t narrow = 0;
        FOR_EACH_LANE (i) narrow |= (at[i] - at[0]) ^ (uint32_t)shape->near[i];
        differs = narrow;
        address = (uint32_t)(at[0] + offset);
    }
    if (window) address = window | (uint32_t)address;
    MemoryView *view = site->view ? site->view : &machine->block->shared[site->shared];
    uint64_t own = address - view->base;
    if (differs || view->bytes < shape->bytes ||
        !shape_fits(shape, address, own, view->bytes - shape->bytes + 1))
        return NULL;
    if (view->touched[SIM_LOAD].bytes) footprint_note(machine, view, SIM_LOAD, shape, own);
    if (!machine->counts || !counted) return view->data + own;
    unsigned alignment = (own + (uint64_t)counted_offset) % SECTOR_BYTES;
    if (!(shape->costed >> alignment & 1)) return NULL;
    count_traffic(site->tally, shape, alignment, true);
    return view->data + own;
}
