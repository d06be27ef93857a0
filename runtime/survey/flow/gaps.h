// Follows the elements of an allocation that launches left out, until other work makes up for them
// or they reach the host.
#pragma once

#include "survey/flow/causes.h"

typedef struct {
    GQueue suspects;
    // What small pieces of work have loaded and stored. A launch for the remainder is such a one.
    SimBytes *patched[ACCESS_KIND_COUNT];
    FlawParty writer; // The last launch that wrote here.
    unsigned element_bytes;
} GapLog;

void gap_log_clear(GapLog *log);
void gap_log_add(GapLog *log, const Use *use, uint64_t allocation_bytes);
// Follows gap_log_add for the launch that left the gap.
void gap_log_suspect(GapLog *log, const Use *use, const SimLaunch *launch, const ExplainedGap *gap);

// Whether a launch left some of these bytes unstored, or unloaded, for a plain cause.
bool gap_log_explains(const GapLog *log, AccessKind access, const SimBytes *bytes, Flaw *flaw);
// Whether nothing at all has written some of them.
bool gap_log_lacks(const GapLog *log, const SimMemory *memory, uint64_t address,
                   const SimBytes *bytes, Flaw *flaw);
