// A module, as a launch needs it.
#pragma once

#include "sim/code.h"

// What a kernel can reach.
typedef struct {
    const Code *code;
    GArray *shared; // Of uint32_t: among the program's shared arrays.
    uint64_t shared_bytes;
    SimAxes axes;
    bool fences_system;
    bool by_address; // It calls through pointers.
} Reachable;

// Decodes what has not been yet. The module owns the result.
const Reachable *module_prepare(SimModule *module, const SimKernel *kernel);
const Program *module_program(const SimModule *module);
// Whether this shared array is a name for the dynamic one.
static inline bool shared_is_dynamic(const Array *array) {
    return !array->is.bytes;
}
