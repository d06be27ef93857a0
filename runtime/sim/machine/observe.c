#include "sim/machine/observe.h"

#include "sim/observer.h"

void observe_visit(const Machine *machine, uint32_t segment, uint32_t mask) {
    const SimObserver *observer = machine->job->launch->observer;
    SimVisit visit = {
        machine->job->program, machine->frame->code, machine->warp->index, segment, mask,
        machine->frame->place};
    observer->visit(observer->data, &visit);
}

void observe_request(const Machine *machine) {
    const SimObserver *observer = machine->job->launch->observer;
    const MemoryRequest *request = &machine->request;
    bool is_atomic = request->access == SIM_ATOMIC;
    SimRequest seen = {.warp = machine->warp->index,
                       .ptx_line = machine_note(machine)->ptx_line,
                       .access = request->access,
                       .mask = request->mask,
                       .bytes = request->bytes,
                       .floating = is_atomic && request->floating,
                       .combined = is_atomic && request->combined,
                       .addresses = request->at};
    observer->request(observer->data, &seen);
}
