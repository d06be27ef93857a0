#include "sim/machine/update.h"

#include "sim/bits.h"
#include "sim/machine/signal.h"
#include "sim/machine/taint.h"
#include "sim/machine/watch.h"

static void defer(Machine *machine, const Part *part) {
    const Request *request = &machine->request;
    if (machine->deferred->len > MOST_DEFERRED) machine_need_order(machine);
    FOR_EACH_ACTIVE (lane, part->lanes) {
        Deferred deferred = {machine->block->ordinal, request->b[lane],
                             request->c[lane],        part->view->data + request->offsets[lane],
                             request->combine,        request->bytes};
        g_array_append_val(machine->deferred, deferred);
    }
}

SIM_INLINE void combine_lanes(Request *request, const Part *part, unsigned bytes) {
    FOR_EACH_ACTIVE (lane, part->lanes) {
        char *at = part->view->data + request->offsets[lane];
        uint64_t old = 0;
        memcpy(&old, at, bytes);
        uint64_t result = request->combine(old, request->b[lane], request->c[lane]);
        request->changed |= ((result ^ old) & bits_low(8 * bytes)) != 0;
        memcpy(at, &result, bytes);
        memcpy(request->values + lane * bytes, &old, bytes);
    }
}

void update_lanes(Machine *machine, const Part *part) {
    Request *request = &machine->request;
    uint32_t unwritten = request->unwritten_lanes & part->lanes;
    if (unwritten && request->reads_old) {
        unsigned lane = first_lane(unwritten);
        taint_report(machine, &request->origins[lane], lane, SIM_USE_ATOMIC);
        request->unwritten_lanes &= ~unwritten;
    }
    if (part->view->watch) machine->global_atomics += lane_count(part->lanes);
    if (part->view->watch && machine->job->spread)
        defer(machine, part);
    else if (request->bytes == 4)
        combine_lanes(request, part, 4);
    else
        combine_lanes(request, part, request->bytes);
    machine->progress += request->changed;
    if (request->changed) machine->block->polls = 0;
}

// A read that other threads may be racing to change is both a way to wait and a way to learn.
void update_signal(Machine *machine, const Part *part) {
    const Request *request = &machine->request;
    uint64_t address = request->at[first_lane(part->lanes)];
    if (machine->hazards) signal_finish(machine, part->view, part->lanes);
    if (request->access == SIM_STORE || !request->result_used) return;
    Site *site = machine_site(machine);
    if (site->last_address == address && !request->changed) {
        machine->polled = true;
        machine->block->polls += part->view->watch != NULL;
    }
    site->last_address = address;
}
