// Whether one label's stopwatch carries a cost that the others' do not. The first launch after a
// copy takes longer to make, since the copy has pushed the driver out of the CPU's caches.
#pragma once

#include "model/run.h"

// That launch, if it makes its label's stopwatch unfair beside that of *other; otherwise NULL.
const Op *unfair_launch_find(const Run *run, int *other);
