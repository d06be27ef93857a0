// Where a barrier belongs. The sentences are the caller's to g_free.
#pragma once

#include "explain/hazard_cures.h"
#include "explain/race_site.h"

HazardCure cure_divergent_barrier;
// For a race within a block. NULL where no place is known to mend it.
char *cure_missing_barrier(const RaceSite *site);
