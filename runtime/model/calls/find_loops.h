// Gathers the rounds of each line into a loop.
#pragma once

#include "model/calls/call_loop.h"
#include "model/calls/host_calls.h"

// Appends to an array from call_loops_new. Of each kind it takes the few with the most rounds.
void call_loops_find(GArray *loops, const HostCalls *calls);
