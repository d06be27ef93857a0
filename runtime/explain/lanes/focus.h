// The one thing in an inspection that a picture is of: a kernel, a line, something that the line
// does, a warp and a round of its loop.
#pragma once

#include "model/inspection/inspection.h"
#include "source/cue.h"

typedef enum { AXIS_KERNEL, AXIS_LINE, AXIS_SUBJECT, AXIS_WARP, AXIS_ROUND, AXIS_COUNT } Axis;

// What a reader has asked for along each axis, from 1. Where it is 0, the step's cue decides, or
// else whatever tells most. It holds no pointer, so it carries over to the next inspection.
typedef struct {
    int along[AXIS_COUNT];
    GQuark kernel; // Whose line that is. Under another name, the rest starts afresh.
} Aim;

// All is borrowed from the inspection.
typedef struct {
    const Inspection *inspection;
    const InspectedKernel *kernel; // NULL if nothing was launched, and then so is the rest.
    const KernelLine *line;        // NULL for a kernel with no lines.
    // A line's subjects are its hazards, then its accesses, then its branch. At most one of these
    // two is set.
    const Hazard *hazard;
    const Access *access;
    const WarpStep *step;                  // NULL for a hazard, and where the warp never came here.
    int at[AXIS_COUNT], count[AXIS_COUNT]; // The position on each axis, from 0, and its length.
} Focus;

Focus focus_of(const Inspection *inspection, Aim aim, Cue cue);
// The aim one place on from the focus. Lines stop at their ends, and the other axes go round.
Aim focus_move(const Focus *focus, Aim aim, Axis axis, int distance);
// For "which thread gets which element": the focus itself if it is on an access, or else the same
// warp at the access that best shows what the kernel's threads are for. Its `access` may be NULL.
Focus focus_on_elements(const Focus *focus);
// What another traced warp did at the same subject and round, or NULL.
const WarpStep *focus_step_of(const Focus *focus, int warp);
// The line that a path of the focus's branch leads to; 0 if that is not known.
int focus_path_line(const Focus *focus, const Path *path);
// Whether the line works out a thread's index, and does nothing else to draw.
bool focus_is_on_index(const Focus *focus);
// The first hazard that has a thread on this line, or NULL.
const Hazard *focus_hazard_at(const Focus *focus, const KernelLine *line);
