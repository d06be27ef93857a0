// One script's recording, while `warpwatch record` adds to it.
#pragma once

#include "client/recording/recording.h"
#include "course/coverage.h"
#include "options.h"

typedef struct {
    Experiment *experiment;
    char *path;
    Recording *recording;
    int added, saved; // How many runs it has taken in, and how many of those are on disk.
    gint64 saved_ns;
} RecordingTarget;

// An array of RecordingTarget, one for each script that the options name.
GArray *recording_targets_open(const Options *options, GError **error);
// Fails unless a finished run is sound, and came from the recording's own card with nobody else on
// it.
bool recording_target_accepts(const RecordingTarget *target, const Run *run, GError **error);
// Takes in a finished run, if it accepts that. It saves every few seconds.
bool recording_target_add(RecordingTarget *target, const Run *run, GError **error);
bool recording_target_save(RecordingTarget *target, GError **error);
