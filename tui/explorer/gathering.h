// What the screen needs beyond the current run: the runs that the step's text speaks of, those of
// the open view, and the next step's. Only gathering.c writes to a Gathering.
#pragma once

#include "course/claim.h"
#include "explorer/display.h"
#include "explorer/measuring.h"

// What a step says once all that it needs has been measured.
typedef struct {
    char *text; // NULL until then.
    char *why;  // Why the claim does not hold or was not tested.
    ClaimState claim;
    int answer; // The right prediction, from 1, or 0.
    ClaimState
        goal; // Whether the run on screen meets the step's goal. CLAIM_NONE until it is known.
    char *why_not;
    char *draft; // The text while only the inspection is awaited, or NULL.
} Reading;

typedef struct {
    Reading reading;
    unsigned edition; // Of the runs that the reading came from.
    Sweep *sweep;
    Run *assembly, *other_assembly;
} Gathering;

void gathering_clear(Gathering *gathering);
// Brings the gathering up to date with what has been measured, and starts the first run that it
// lacks.
void gathering_advance(Gathering *gathering, const Tour *tour, const Display *display,
                       Measuring *measuring);
