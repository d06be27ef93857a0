// Device memory, as the rest of the simulator sees it.
#pragma once

#include "sim/sim.h"

// Anything that a hazard or a count can name. Its address is its identity.
typedef struct {
    SimArray is;
    bool solid;          // Its type is known, and has no padding.
    bool starts_written; // Cooperative groups clear their scratch space a bit at a time.
} Array;

typedef struct Watch Watch;

typedef struct {
    Array array;
    char *data;
    uint64_t *written; // A bit for each byte; NULL when all are written.
    uint64_t margin;   // An address this near is out of its bounds; a further one is wild.
    bool freed, mapped, borrowed, on_heap;
    bool untouched; // Still all zero and unwritten, so undoing a launch needs no copy of it.
    Watch *watch;   // The running launch's.
} Allocation;

// For the many small allocations of modules and of malloc in a kernel. They are closer together.
Allocation *memory_allocate_small(SimMemory *memory, uint64_t bytes, const char *name);
// Removes it, and leaves no record.
void memory_forget(SimMemory *memory, Allocation *allocation);
// The allocation that holds `address` or has it in its margin, freed or not.
Allocation *memory_near(const SimMemory *memory, uint64_t address);
// Gives it `written`, if it has none.
void memory_make_written(Allocation *allocation);
// What kernels have allocated and not freed.
uint64_t *memory_heap_bytes(SimMemory *memory);
