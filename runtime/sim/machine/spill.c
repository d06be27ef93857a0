#include "sim/machine/spill.h"

#include "sim/bits.h"
#include "sim/machine/taint.h"
#include "sim/machine/watch.h"

static void spill_clear(void *spill) {
    sim_bytes_free(((Spill *)spill)->bytes);
}

GArray *spill_list_new(void) {
    GArray *list = g_array_new(false, false, sizeof(Spill));
    g_array_set_clear_func(list, spill_clear);
    return list;
}

static bool same_read(const UnwrittenOrigin *a, const UnwrittenOrigin *b) {
    return a->array == b->array && a->place == b->place && a->stray == b->stray;
}

static SimBytes *bytes_for(Machine *machine, const MemoryView *view,
                           const UnwrittenOrigin *origin) {
    for (unsigned i = machine->spills->len; i-- > 0;) {
        const Spill *known = &g_array_index(machine->spills, Spill, i);
        if (known->allocation == view->watch->allocation && same_read(&known->origin, origin))
            return known->bytes;
    }
    Spill spill = {view->watch->allocation, *origin, sim_bytes_new()};
    g_array_append_val(machine->spills, spill);
    return spill.bytes;
}

// A struct's padding is copied with it, and is no value.
static bool is_padding(const Machine *machine, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    const UnwrittenOrigin *origin = &request->origins[lane];
    if (origin->computed || origin->stray || request->access == SIM_ATOMIC) return false;
    if (!origin->array || origin->array->solid) return false;
    return request->unwritten[lane] != bits_low(request->bytes) || machine_note(machine)->aggregate;
}

// The host uses mapped memory unseen, and a kernel's own is gone when the launch is undone.
bool spill_is_followed(const Machine *machine, const MemoryView *view,
                       const UnwrittenOrigin *origin) {
    if (!view->watch || !machine->job->launch->follows_values) return false;
    const Allocation *allocation = view->watch->allocation;
    return origin->array && !origin->stray && !allocation->mapped && !allocation->on_heap;
}

static void spill_lane(Machine *machine, MemoryView *view, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    if (!view->written) watch_need_written(machine, view);
    SimBytes *bytes = bytes_for(machine, view, &request->origins[lane]);
    uint64_t at = request->offsets[lane];
    if (request->unwritten[lane] == bits_low(request->bytes))
        sim_bytes_add_range(bytes, at, request->bytes);
    else
        FOR_EACH_ACTIVE (byte, request->unwritten[lane]) sim_bytes_add_range(bytes, at + byte, 1);
    taint_mark_unwritten(machine, view, lane);
}

void spill_store(Machine *machine, MemoryView *view, uint32_t lanes) {
    const MemoryRequest *request = &machine->request;
    const UnwrittenOrigin *told = NULL;
    FOR_EACH_ACTIVE (lane, lanes) {
        const UnwrittenOrigin *origin = &request->origins[lane];
        if (is_padding(machine, lane)) {
            taint_store_in_view(machine, view, lane);
            continue;
        }
        bool followed = spill_is_followed(machine, view, origin);
        if (followed) spill_lane(machine, view, lane);
        if (told && same_read(told, origin)) continue;
        SimUse use = request->access == SIM_ATOMIC ? SIM_USE_ATOMIC : SIM_USE_STORED;
        (followed ? taint_report_kept : taint_report)(machine, origin, lane, use);
        told = origin;
    }
}

const UnwrittenOrigin *spill_origin(const Machine *machine, const MemoryView *view,
                                    uint64_t offset) {
    for (unsigned i = machine->spills->len; view->watch && i-- > 0;) {
        const Spill *spill = &g_array_index(machine->spills, Spill, i);
        if (spill->allocation == view->watch->allocation && sim_bytes_has(spill->bytes, offset))
            return &spill->origin;
    }
    return NULL;
}
