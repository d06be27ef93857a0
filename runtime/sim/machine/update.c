#include "sim/machine/update.h"

#include "sim/bits.h"
#include "sim/machine/signal.h"
#include "sim/machine/spill.h"
#include "sim/machine/taint.h"
#include "sim/machine/watch.h"

static Addition addition_of(const Machine *machine, const Part *part, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    return (Addition){part->view->array,
                      request->offsets[lane],
                      machine->block->ordinal,
                      machine_place(machine),
                      (uint16_t)machine_thread(machine, lane),
                      request->sum_type};
}

static void defer(Machine *machine, const Part *part) {
    const MemoryRequest *request = &machine->request;
    if (machine->deferred->len > MOST_DEFERRED) machine_need_order(machine);
    FOR_EACH_ACTIVE (lane, part->lanes) {
        Deferred deferred = {
            addition_of(machine, part, lane),          request->b[lane], request->c[lane],
            part->view->data + request->offsets[lane], request->combine, request->bytes};
        g_array_append_val(machine->deferred, deferred);
    }
}

SIM_INLINE void combine_lanes(Machine *machine, const Part *part, unsigned bytes) {
    MemoryRequest *request = &machine->request;
    FOR_EACH_ACTIVE (lane, part->lanes) {
        char *at = part->view->data + request->offsets[lane];
        uint64_t old = 0;
        memcpy(&old, at, bytes);
        uint64_t result = request->combine(old, request->b[lane], request->c[lane]);
        request->changed |= ((result ^ old) & bits_low(8 * bytes)) != 0;
        memcpy(at, &result, bytes);
        memcpy(request->values + lane * bytes, &old, bytes);
        if (!request->sum_type) continue;
        Addition addition = addition_of(machine, part, lane);
        rounding_note(machine, &addition, old, request->b[lane], result);
    }
}

// What is made of an unwritten word is no better, but matters only once something reads it.
static void update_unwritten(Machine *machine, const Part *part, uint32_t lanes) {
    MemoryRequest *request = &machine->request;
    const UnwrittenOrigin *origin = &request->origins[first_lane(lanes)];
    if (!request->result_used && spill_is_followed(machine, part->view, origin)) {
        machine_need_order(machine);
        return;
    }
    taint_report(machine, origin, first_lane(lanes), SIM_USE_ATOMIC);
    request->unwritten_lanes &= ~lanes;
}

void update_lanes(Machine *machine, const Part *part) {
    MemoryRequest *request = &machine->request;
    uint32_t unwritten = request->unwritten_lanes & part->lanes;
    if (unwritten && request->reads_old) update_unwritten(machine, part, unwritten);
    if (part->view->watch) machine->global_atomics += lane_count(part->lanes);
    if (part->view->watch && machine->job->spread)
        defer(machine, part);
    else if (request->bytes == 4)
        combine_lanes(machine, part, 4);
    else
        combine_lanes(machine, part, request->bytes);
    machine->progress += request->changed;
    if (request->changed) machine->block->polls = 0;
}

// A read that other threads may be racing to change is both a way to wait and a way to learn.
void update_signal(Machine *machine, const Part *part) {
    const MemoryRequest *request = &machine->request;
    uint64_t address = request->at[first_lane(part->lanes)];
    if (machine->hazards) signal_finish(machine, part->view, part->lanes);
    if (request->access == SIM_STORE || !request->result_used) return;
    OpSite *site = machine_site(machine);
    if (site->last_address == address && !request->changed) {
        machine->polled = true;
        machine->block->polls += part->view->watch != NULL;
    }
    site->last_address = address;
}
