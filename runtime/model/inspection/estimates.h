// What an inspection holds of estimates. They are never measurements, and no recording has them.
#pragma once

#include "estimate/limit.h"

#include <stdbool.h>

// Of one launch, or summed over a kernel's.
typedef struct {
    bool is_known;
    const char *declined; // If it is not, a clause that says why; or empty if none was tried.
    double busy_ms, low_ms, high_ms;
    double cold_ms; // With nothing of its data in L2.
    double dram_bytes;
    double instructions; // Of warps, in the machine code.
    // In a sum, these three are of the launches that take longest.
    TimeLimit limit;
    int resident_blocks; // On one multiprocessor.
    double waves;
} TimeEstimate;

// So many launches in a row have the estimate with this index.
typedef struct {
    int index;
    long long count;
} LaunchRun;
