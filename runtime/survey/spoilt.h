// The bytes of device memory that hold what kernels made of unwritten values. Reading such a value
// is a mistake only if it can reach a result, so they are followed through later launches and
// copies, and each read's fate is entered in the ledger.
#pragma once

#include "survey/hazards.h"
#include "survey/launch.h"

typedef struct SpoiltMemory SpoiltMemory;

SpoiltMemory *spoilt_new(SimMemory *memory, Ledger *ledger);
void spoilt_free(SpoiltMemory *spoilt);

bool spoilt_exists(const SpoiltMemory *spoilt);
bool spoilt_is_read(const SpoiltMemory *spoilt, const SimReport *report);
// Has all spoilt bytes count as written or not. While they are not, a search follows them.
void spoilt_mark(const SpoiltMemory *spoilt, bool written);

typedef struct {
    const Entry *entry;
    HazardFilter filter;
    const SimReport *followed; // The search that followed values, or NULL.
    const SimReport *run;      // The run that changed memory.
    bool is_new;               // No earlier launch had its shape and arguments.
} SpoiltLaunch;

// Enters the launch's reads of unwritten values too.
void spoilt_add_launch(SpoiltMemory *spoilt, const SpoiltLaunch *launch);
// An end that is outside the simulator's memory is 0.
void spoilt_add_copy(SpoiltMemory *spoilt, uint64_t to, uint64_t from, uint64_t bytes);
void spoilt_release(SpoiltMemory *spoilt, uint64_t address);
// Enters the fates as they would be if the run ended here.
void spoilt_settle(const SpoiltMemory *spoilt);
