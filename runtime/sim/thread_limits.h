// What cudaDeviceSetLimit allows the kernels that run in one SimMemory.
#pragma once

#include "sim/sim.h"

enum { SIM_USUAL_STACK_BYTES = 1024, SIM_USUAL_HEAP_BYTES = 8 << 20 };

// A GPU meets each limit sooner than the simulator, which counts only the bytes that it is sure of.
typedef struct {
    uint64_t stack_bytes; // For a thread's recursion. The driver makes room for all other calls.
    uint64_t heap_bytes;  // For malloc in kernels.
} SimLimits;

// They start as the usual ones, and may be changed between launches.
SimLimits *sim_memory_limits(SimMemory *memory);
