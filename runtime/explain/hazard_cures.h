// What to change to be rid of a hazard, in a sentence or two. The caller frees it with g_free.
// NULL where the cause is not known.
#pragma once

#include "model/inspection/inspection.h"

typedef char *HazardCure(const InspectedKernel *kernel, const Hazard *hazard);

// Whose code makes the buffers and the launches, and so what its reader can change.
typedef enum { HOST_IS_SCRIPT, HOST_IS_PROGRAM, HOST_IS_GIVEN } HostCode;

HazardCure cure_uninitialised, cure_unused_result, cure_rounding;
// For a read of global memory that the kernel could not have set, so cure_uninitialised gave NULL.
char *cure_unset_buffer(const Hazard *hazard, HostCode host);

// Whether the line, which may be NULL, makes such an access to the array.
bool line_does(const KernelLine *line, const InspectedArray *array, AccessKind kind);
