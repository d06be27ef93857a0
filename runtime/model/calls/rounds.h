// The rules that pick out the calls which a cure would spare. Where a call may be needed, they take
// it to be, since a cure that breaks the program is the worse mistake.
#pragma once

#include "model/calls/call_loop.h"
#include "model/calls/host_calls.h"

// All are places among the calls.
typedef struct {
    int call;       // The one that would be spared,
    int other;      // one that goes with it, or -1,
    int first, end; // and those of its round.
} Round;

// Appends a Round for each such call, in order.
void rounds_find(const HostCalls *calls, LoopKind kind, GArray *rounds);
