// Which of a launch's hazards go into the ledger, and which of those leave the verdict alone.
#pragma once

#include "survey/ledger.h"

typedef struct {
    unsigned allowed;    // As in KernelLaunch.
    GHashTable *excused; // The addresses of allocations in which any hazard is allowed.
    bool reads_doubt;    // Unwritten values may then be only what a sample left out.
} HazardFilter;

// `searched` is the debug build's report, or NULL, and `run` the optimised build's.
void hazards_enter(Ledger *ledger, const Entry *entry, HazardFilter filter,
                   const SimReport *searched, const SimReport *run);
