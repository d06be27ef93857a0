#include "sim/machine/copies.h"

#include "sim/machine/access.h"

enum { MOST_COPIES = 256 };

typedef struct {
    MemoryRequest request;
    uint32_t commits[SIM_LANES]; // How many each lane has made since.
    const Code *code;
    const SimOp *op;
} AsyncCopy;

void copies_start(Machine *machine, const uint64_t to[SIM_LANES]) {
    Warp *warp = machine->warp;
    AsyncCopy copy = {machine->request, .code = machine->frame->code, .op = machine->op};
    copy.request.mask = machine->lanes.mask;
    memcpy(copy.request.at, to, sizeof copy.request.at);
    if (!warp->copies) warp->copies = g_array_new(false, false, sizeof(AsyncCopy));
    if (warp->copies->len >= MOST_COPIES) copies_wait(machine, -1);
    g_array_append_val(warp->copies, copy);
}

// GLib does not align an array as a MemoryRequest asks, so its fields are reached by their offsets.
static void *field(const GArray *copies, unsigned index, size_t offset) {
    return copies->data + index * sizeof(AsyncCopy) + offset;
}

void copies_commit(Machine *machine) {
    const GArray *copies = machine->warp->copies;
    for (unsigned i = 0; copies && i < copies->len; i++) {
        uint32_t *commits = field(copies, i, offsetof(AsyncCopy, commits));
        FOR_EACH_ACTIVE (lane, machine->lanes.mask) commits[lane]++;
    }
}

static void land(Machine *machine, const AsyncCopy *copy, uint32_t lanes) {
    const SimOp *waiting = machine->op;
    MemoryRequest *request = &machine->request;
    *request = copy->request;
    access_begin(machine, SIM_STORE, request->bytes);
    request->mask = lanes;
    request->unwritten_lanes = copy->request.unwritten_lanes & lanes;
    request->counted_bytes = 0;
    if (copy->code == machine->frame->code) machine->op = copy->op;
    access_serve(machine);
    machine->op = waiting;
}

void copies_wait(Machine *machine, int64_t groups) {
    GArray *copies = machine->warp->copies;
    for (unsigned i = 0; copies && i < copies->len;) {
        uint32_t *left = field(copies, i, offsetof(AsyncCopy, request.mask)), due = 0;
        const uint32_t *commits = field(copies, i, offsetof(AsyncCopy, commits));
        FOR_EACH_ACTIVE (lane, *left & machine->lanes.mask)
            due |= (uint32_t)(commits[lane] > groups) << lane;
        if (due) {
            AsyncCopy copy;
            land(machine, memcpy(&copy, field(copies, i, 0), sizeof copy), due);
        }
        *left &= ~due;
        if (*left)
            i++;
        else
            g_array_remove_index(copies, i);
    }
}
