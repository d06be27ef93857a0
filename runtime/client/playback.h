// Answering runs from a script's recording.
#pragma once

#include "client/recording/recording.h"
#include "script/experiment.h"

// Keeps the last recording open, since a lesson's steps all play from one. All zeros is empty.
typedef struct {
    Experiment *experiment;
    Recording *recording;
} Playback;

void playback_clear(Playback *playback);
// Where an experiment's recording belongs. A user's copy of a lesson shares the lesson's. Free with
// g_free.
char *playback_path(const Experiment *experiment);
// Gives a run its plan, and the products that are recorded. Fails with ERROR_UNRECORDED when the
// recording lacks what the run needs. The draft is left as it was.
bool playback_answer(Playback *playback, Experiment *experiment, const json_t *draft, Run *run,
                     GError **error);
// The recorded settings that are the fewest changes away, or NULL.
Settings *playback_nearest(Playback *playback, Experiment *experiment, const Settings *settings);
