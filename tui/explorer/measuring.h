// The runs behind the screen: the one for the present settings, those that it is compared with,
// and a shelf of finished ones. Only measuring.c writes to a Measuring.
#pragma once

#include "client/dispatcher.h"
#include "explorer/tour.h"
#include "model/inspection/inspection.h"

typedef struct {
    Dispatcher *dispatcher;
    Source preferred;
    // Of the step's text and of sweeps; SOURCE_AUTO until a run has settled it. The current run is
    // on the CPU instead where the recording lacks its settings.
    Source source;
    Run *current, *ghost, *baseline;
    Run *in_hand; // The one that the dispatcher is at work on, perhaps for a sweep or another step.
    bool passing; // It is not for the shelf.
    Inspection *inspection_before; // The last of other code or data than the current run's.
    GPtrArray *shelf;              // Finished runs of this experiment and source.
    bool halted;                   // By the user, until their next change.
    bool arrived;                  // At this step, with nothing changed or measured again since.
    unsigned edition;              // Rises whenever what was read from the runs may no longer hold.
} Measuring;

// Takes over the dispatcher.
void measuring_init(Measuring *measuring, Dispatcher *dispatcher, Source preferred);
void measuring_clear(Measuring *measuring);

// Makes the tour's settings the current run. A `fresh` one is measured even if the shelf has it.
void measuring_start(Measuring *measuring, const Tour *tour, bool fresh);
// The same, and empties the shelf first, so that the whole picture is of one moment.
void measuring_repeat(Measuring *measuring, const Tour *tour);
// Shelves the run in hand if it is done, and follows the current run's source and ghost.
void measuring_collect(Measuring *measuring, const Tour *tour);
// Starts a run that the screen lacks, if the dispatcher is free to take it. Returns whether it was.
bool measuring_fetch(Measuring *measuring, const Tour *tour, const Settings *settings, Goal goal);
// The same for the present settings, measured afresh and not shelved. Returns the run, or NULL.
Run *measuring_once_more(Measuring *measuring, const Tour *tour, Goal goal);
// The same for an earlier version of the experiment, with the current run's source.
Run *measuring_other_version(Measuring *measuring, Experiment *experiment,
                             const Settings *settings);
// Puts a run from measuring_once_more in the place of the current one.
void measuring_adopt(Measuring *measuring, Run *run);
// The current run's, or NULL.
Inspection *measuring_inspection(const Measuring *measuring);
// A finished run, borrowed, or NULL.
Run *measuring_find(const Measuring *measuring, const Settings *settings, Goal goal);
// What the current run is drawn over: the baseline, the ghost, or NULL if neither is comparable.
const Run *measuring_backdrop(const Measuring *measuring);

void measuring_halt(Measuring *measuring);
// Lets other runs start again after a halt, unless it cut the current one short.
void measuring_resume(Measuring *measuring);
// Pins the current run as the baseline, or unpins it. Returns whether there is one now.
bool measuring_pin(Measuring *measuring);
// Empties the shelf, so that the next run chooses its source anew.
void measuring_forget(Measuring *measuring);
// The same, and drops the runs on screen too.
void measuring_reset(Measuring *measuring);

bool measuring_is_lost(const Measuring *measuring);
// Prefers the next source. Returns whether it needs measuring_connect before the next run.
bool measuring_next_source(Measuring *measuring);
// Tries the worker and its GPU again, and waits. If that fails, it prefers the recording.
bool measuring_connect(Measuring *measuring, GError **error);
