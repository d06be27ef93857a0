// The functions that a kernel may call and its module does not define.
#pragma once

#include "sim/machine/machine.h"

typedef struct {
    uint64_t ordinal;
    size_t start; // In the machine's output.
} OutputMark;

// Runs one for the active lanes, whose segment ends with the call.
void outside_call(Machine *machine, const char *name);
uint64_t outside_output_limit(const LaunchJob *job);
