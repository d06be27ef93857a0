// Accesses that are no ld or st: those of printf, textures and the matrix instructions.
#include "sim/machine/access.h"
#include "sim/machine/order.h"
#include "sim/machine/taint.h"

static void report_unwritten(Machine *machine, SimUse use) {
    const MemoryRequest *request = &machine->request;
    if (!request->unwritten_lanes) return;
    unsigned lane = first_lane(request->unwritten_lanes);
    taint_report(machine, &request->origins[lane], lane, use);
}

uint64_t access_read(Machine *machine, unsigned lane, uint64_t address, unsigned bytes) {
    MemoryRequest *request = access_begin(machine, SIM_LOAD, bytes);
    request->mask = 1u << lane;
    request->counted_bytes = 0;
    request->at[lane] = address;
    access_serve(machine);
    report_unwritten(machine, SIM_USE_PRINTED);
    uint64_t value = 0;
    memcpy(&value, request->values + lane * bytes, bytes);
    return value;
}

static void serve_meaning(SimLanes *lanes, SimSpace space, SimAccess access, uint32_t mask,
                          const uint64_t addresses[SIM_LANES], unsigned bytes, void *values,
                          bool matrix) {
    Machine *machine = machine_of(lanes);
    if (!bytes || bytes > WIDEST_ACCESS || bytes & (bytes - 1) || access == SIM_ATOMIC)
        machine_fault(machine, SIM_FAULT_UNSUPPORTED, 0, "no access is %u bytes wide", bytes);
    MemoryRequest *request = access_begin(machine, access, bytes);
    request->mask = mask;
    if (!matrix) request->counted_bytes = 0;
    FOR_EACH_ACTIVE (i, mask) {
        request->at[i] = addresses[i];
        if (space == SIM_SPACE_SHARED)
            request->at[i] = window_start(WINDOW_SHARED) | (uint32_t)addresses[i];
        if (access == SIM_STORE)
            memcpy(request->values + i * bytes, (char *)values + i * bytes, bytes);
    }
    // The matrix instructions are the whole warp's, whichever lane holds an element.
    if (matrix) order_lanes(machine, lanes->mask);
    access_serve(machine);
    if (matrix) order_lanes(machine, lanes->mask);
    if (access != SIM_LOAD) return;
    report_unwritten(machine, SIM_USE_STORED);
    FOR_EACH_ACTIVE (i, mask)
        memcpy((char *)values + i * bytes, request->values + i * bytes, bytes);
}

void sim_lanes_access(SimLanes *lanes, SimSpace space, SimAccess access, uint32_t mask,
                      const uint64_t addresses[SIM_LANES], unsigned bytes, void *values) {
    serve_meaning(lanes, space, access, mask, addresses, bytes, values, true);
}

void sim_lanes_fetch(SimLanes *lanes, SimAccess access, uint32_t mask,
                     const uint64_t addresses[SIM_LANES], unsigned bytes, void *values) {
    serve_meaning(lanes, SIM_SPACE_GLOBAL, access, mask, addresses, bytes, values, false);
}
