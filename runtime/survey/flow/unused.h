// Follows what kernels wrote in an allocation, to see whether it ever goes anywhere.
#pragma once

#include "survey/flow/use.h"

typedef struct {
    FlawParty writer; // The last launch that wrote here.
    FlawParty taker;  // The last work that took some of it elsewhere.
    uint64_t bytes;   // How much the writer wrote.
    unsigned element_bytes;
    // Where it wrote an element for each block, those that nothing has taken yet. Otherwise NULL.
    SimBytes *untaken;
} ResultLog;

void result_log_clear(ResultLog *log);
// `blocks` is 0 for a copy. Work that `passes_on` leaves something of what it read elsewhere.
void result_log_add(ResultLog *log, const Use *use, double blocks, bool passes_on);
// For work that may have read anything.
void result_log_assume_taken(ResultLog *log);
// Whether, at the allocation's end, some of what was written has gone nowhere.
bool result_log_finds(const ResultLog *log, Flaw *flaw);
