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
} DispatcherOptions;

typedef struct Dispatcher Dispatcher;
// Called from the main loop whenever the run in hand has changed.
typedef void DispatcherListener(void *data);

Dispatcher *dispatcher_new(DispatcherOptions options);
void dispatcher_free(Dispatcher *dispatcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatcher, dispatcher_free)
void dispatcher_listen(Dispatcher *dispatcher, DispatcherListener *listener, void *data);
// Replaces the options' card, for later runs.
void dispatcher_choose_card(Dispatcher *dispatcher, CardProfile *card);

// Starts the worker, and its GPU unless `source` rules that out. With --via it waits until the far
// end answers, while prompts and queue notices reach the terminal.
bool dispatcher_connect(Dispatcher *dispatcher, Source source, GError **error);
// Starts a run, and cancels the one in hand. A recording answers at once.
Run *dispatcher_start(Dispatcher *dispatcher, Experiment *experiment, const Settings *settings,
                      Source source, Goal goal);
// A program writes its files in the first run that measures it with given sources and arguments.
// The first of these starts a run that does not count as such, and after the second the next does.
Run *dispatcher_start_unasked(Dispatcher *dispatcher, Experiment *experiment,
                              const Settings *settings, Source source, Goal goal);
void dispatcher_ask_anew(Dispatcher *dispatcher);
// From now on no run counts as such.
void dispatcher_never_ask(Dispatcher *dispatcher);
void dispatcher_cancel(Dispatcher *dispatcher);
// Starts a run and turns the main loop until it is done.
Run *dispatcher_run(Dispatcher *dispatcher, Experiment *experiment, const Settings *settings,
                    Source source, Goal goal);
// Sends a request about the worker's machine, "doctor" or "calibrate", and waits for its reply.
json_t *dispatcher_ask(Dispatcher *dispatcher, const char *op, GError **error);

// Why there is no live GPU, or NULL if there is one or it has not been tried.
const char *dispatcher_gpu_problem(const Dispatcher *dispatcher);
// Whether that is because the connection to the worker ended, which cuts off the CPU source too.
bool dispatcher_is_cut_off(const Dispatcher *dispatcher);
// Forgets that, so that the next run tries again.
void dispatcher_retry_gpu(Dispatcher *dispatcher);
bool dispatcher_is_remote(const Dispatcher *dispatcher);
// The recorded settings that are the fewest changes away, or NULL.
Settings *dispatcher_nearest_recorded(Dispatcher *dispatcher, Experiment *experiment,
                                      const Settings *settings);
