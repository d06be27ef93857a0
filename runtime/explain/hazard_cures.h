// What to change to be rid of a hazard, in a sentence or two. The caller frees it with g_free.
// NULL where the cause is not known.
#pragma once

#include "model/inspection/inspection.h"

typedef char *HazardCure(const InspectedKernel *kernel, const Hazard *hazard);

HazardCure cure_out_of_bounds, cure_uninitialised;

// Whether the line, which may be NULL, makes such an access to the array.
bool line_does(const KernelLine *line, const Array *array, AccessKind kind);
