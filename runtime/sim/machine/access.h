// Serving a warp's memory request. Every address that a kernel makes is checked here, or in
// stack.c, before it reaches the host's memory.
#pragma once

#include "sim/machine/machine.h"

// Starts a plain request of the active lanes. Fill in its addresses, and its values for a store.
SIM_INLINE MemoryRequest *access_begin(Machine *machine, SimAccess access, unsigned bytes) {
    MemoryRequest *request = &machine->request;
    request->mask = machine->lanes.mask;
    request->access = access;
    request->bytes = bytes;
    request->counted_bytes = machine->counts || machine->warp->traced >= 0 ? bytes : 0;
    request->counted_offset = 0;
    request->strength = PLAIN;
    request->role = ROLE_PLAIN;
    request->modifiers = 0;
    request->unwritten_lanes = request->unwritten_addresses = 0;
    request->subscript = NULL;
    request->tallied = request->strayed = request->changed = false;
    return request;
}

void access_serve(Machine *machine);
// One lane reads a value for printf and its kin. It is checked, but not counted.
uint64_t access_read(Machine *machine, unsigned lane, uint64_t address, unsigned bytes);
