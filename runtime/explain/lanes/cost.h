// What one warp pays each time that it runs a line, for the margin beside the source.
#pragma once

#include "base/units.h"
#include "model/inspection/inspection.h"

typedef enum { UNIT_NONE, UNIT_SECTORS, UNIT_WAVEFRONTS, UNIT_QUEUED, UNIT_PATHS } CostUnit;

// Means over every warp that ran, summed over the line's accesses. A line that pays in several
// units gives the one in which it wastes most.
typedef struct {
    CostUnit unit;
    double paid, least;
} Cost;

CostUnit cost_unit(const Access *access);
Cost cost_of(const InspectedKernel *kernel, const KernelLine *line);
bool cost_is_wasteful(Cost cost);
// For ranking lines: the work that this one wastes over the whole kernel, or, below any waste, a
// little for touching memory at all.
double cost_weight(const InspectedKernel *kernel, const KernelLine *line);
// What the same line paid in an earlier inspection, which may be NULL, if it did in the same unit.
Cost cost_before(const Inspection *before, const InspectedKernel *kernel, const KernelLine *line);

// "36", or "4.5" for a mean that is not whole.
Figure cost_number(double value);
// "36 sectors"; empty for UNIT_NONE.
Figure cost_text(Cost cost);
