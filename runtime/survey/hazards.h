// Which of a launch's hazards go into the ledger, and which of those leave the verdict alone.
#pragma once

#include "survey/ledger.h"

typedef struct {
    unsigned allowed;    // As in KernelLaunch.
    GHashTable *excused; // The addresses of allocations in which any hazard is allowed.
    bool reads_doubt;    // Unwritten values may then be only what a sample left out.
} HazardFilter;

// Gives its number in the ledger, or -1.
int hazards_enter_one(Ledger *ledger, const Entry *entry, HazardFilter filter,
                      const SimHazard *hazard);
// `searched` is the debug build's report, or NULL, and `run` the optimised build's. Reads of
// unwritten values are left to spoilt.h.
void hazards_enter(Ledger *ledger, const Entry *entry, HazardFilter filter,
                   const SimReport *searched, const SimReport *run);
