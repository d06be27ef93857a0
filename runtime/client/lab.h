// Where runs are answered: by a GPU, a recording or the CPU. One run is in hand at a time, and the
// latest wins.
#pragma once

#include "model/run.h"
#include "script/experiment.h"

typedef struct {
    const char *via, *worker; // Borrowed; either may be NULL.
    int device;               // -1 for the least busy.
    double timeout_s;
    int most_samples; // 0 for as many as the bars need to settle.
    bool every_block; // Inspections take no sample, however long they run.
    CardProfile
        *card; // Borrowed. NULL for the one in use if it has a profile, or else the default.
    bool only_estimates; // A script's inspection has nothing else, and so is quick.
} LabOptions;

typedef struct Lab Lab;
// Called from the main loop whenever the run in hand has changed.
typedef void LabListener(void *data);

Lab *lab_new(LabOptions options);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)
void lab_listen(Lab *lab, LabListener *listener, void *data);
// Replaces the options' card, for later runs.
void lab_choose_card(Lab *lab, CardProfile *card);

// Starts the worker, and its GPU unless `source` rules that out. With --via it waits until the far
// end answers, while prompts and queue notices reach the terminal.
bool lab_connect(Lab *lab, Source source, GError **error);
// Starts a run, and cancels the one in hand. A recording answers at once.
Run *lab_start(Lab *lab, Experiment *experiment, const Settings *settings, Source source,
               Goal goal);
// A program writes its files in the first run that measures it with given sources and arguments.
// The first of these starts a run that does not count as such, and after the second the next does.
Run *lab_start_unasked(Lab *lab, Experiment *experiment, const Settings *settings, Source source,
                       Goal goal);
void lab_ask_anew(Lab *lab);
// From now on no run counts as such.
void lab_never_ask(Lab *lab);
void lab_cancel(Lab *lab);
// Starts a run and turns the main loop until it is done.
Run *lab_run(Lab *lab, Experiment *experiment, const Settings *settings, Source source, Goal goal);
// Sends a request about the worker's machine, "doctor" or "calibrate", and waits for its reply.
json_t *lab_ask(Lab *lab, const char *op, GError **error);

// Why there is no live GPU, or NULL if there is one or it has not been tried.
const char *lab_gpu_problem(const Lab *lab);
// Whether that is because the connection to the worker ended, which cuts off the CPU source too.
bool lab_is_cut_off(const Lab *lab);
// Forgets that, so that the next run tries again.
void lab_retry_gpu(Lab *lab);
bool lab_is_remote(const Lab *lab);
// The recorded settings that are the fewest changes away, or NULL.
Settings *lab_nearest_recorded(Lab *lab, Experiment *experiment, const Settings *settings);
