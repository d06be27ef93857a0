// Findings about what the simulator counted: the one line of each kernel that wastes the most.
#pragma once

#include "explain/findings/finding.h"

void find_uncoalesced(const Run *run, Findings *findings);
void find_bank_conflicts(const Run *run, Findings *findings);
void find_divergence(const Run *run, Findings *findings);
void find_atomic_contention(const Run *run, Findings *findings);
void find_local_memory(const Run *run, Findings *findings);
