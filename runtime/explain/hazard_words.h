// A hazard in sentences. Every string is the caller's to g_free.
#pragma once

#include "explain/hazard_cures.h"

// What the threads did, and what to change.
char *hazard_explain(const Inspection *inspection, const Hazard *hazard, HostCode host);
// One short sentence, for a verdict: "Threads race for tile on lines 8 and 9."
char *hazard_summarise(const Inspection *inspection, const Hazard *hazard);
