// Putting together what an attempt's machines found, as one run in block order would have it.
#pragma once

#include "sim/launch/attempt.h"

void gather_hazards(SimReport *report, const Attempt *attempt);
// The fault, trace and output.
void gather_findings(SimReport *report, const Attempt *attempt);
// Call it once the report has its numbers of blocks.
void gather_counts(SimReport *report, const Attempt *attempt);
void gather_footprints(SimReport *report, const Attempt *attempt);
// Call it while memory is as the attempt left it.
void gather_spills(SimReport *report, const Attempt *attempt);

// Makes the report the owner of a text.
static inline const char *gather_text(SimReport *report, const char *text) {
    return text ? g_string_chunk_insert_const(report->strings, text) : NULL;
}
