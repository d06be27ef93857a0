// What a module's code does, as far as that shows without running it. Code that cannot be seen or
// read counts as doing anything.
#pragma once

#include "ptx/source.h"

typedef struct {
    int double_operations; // Arithmetic instructions on doubles.
    bool cooperates;       // Its threads wait for each other, or exchange values.
    bool has_effects;      // It may leave something behind, or end the launch.
    bool prints;
} PtxFacts;

// Of a function, with all that it calls. NULL is one that cannot be seen.
PtxFacts ptx_facts_of(PtxSource *source, const PtxFunction *function);
// The PtxVariables in global memory that the module defines, and that its code or another
// variable's initial value names.
GPtrArray *ptx_used_variables(PtxSource *source);
