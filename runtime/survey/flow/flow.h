// Follows each allocation's bytes through a run's launches and copies, and enters in the ledger the
// flaws of model/inspection/flaw.h.
#pragma once

#include "survey/launch.h"
#include "survey/ledger.h"

typedef struct ValueFlow ValueFlow;

// `excused` holds the addresses of allocations in which any flaw is allowed.
ValueFlow *flow_new(SimMemory *memory, Ledger *ledger, GHashTable *excused);
void flow_free(ValueFlow *flow);

typedef struct {
    const KernelLaunch *launch;
    const SimKernel *kernel;
    const SimReport *report; // NULL if what it touched is not known.
    uint64_t identity;
    bool is_whole;
    bool is_new;  // No earlier launch had its shape and arguments.
    bool repeats; // It did just what the last launch did, and no other work came between.
} FlowLaunch;

void flow_add_launch(ValueFlow *flow, const FlowLaunch *launch);
// The rows of one copy are taken together, so a copy is judged only by flow_settle. Call that
// before memory changes in any other way.
void flow_add_copy(ValueFlow *flow, const SurveyCopy *copy);
void flow_settle(ValueFlow *flow);
void flow_release(ValueFlow *flow, uint64_t address);
// For a run that has ended, and that was simulated in full.
void flow_finish(ValueFlow *flow);
