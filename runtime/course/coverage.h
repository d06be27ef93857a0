// Which settings a recording should hold.
#pragma once

#include "script/experiment.h"

typedef enum {
    COVER_STEPS,        // The defaults, each step, and the sweeps that steps show.
    COVER_NEIGHBOURS,   // Whatever one key makes of those, and every sweep from them.
    COVER_COMBINATIONS, // Every warm combination of the controls on screen.
    COVER_COUNT,
} Cover;

// An array of Settings, each listed once.
GPtrArray *coverage_settings(const Experiment *experiment, Cover cover);
// The Settings that one toggle, or one move of one knob, makes of these.
GPtrArray *coverage_neighbours(const Experiment *experiment, const Settings *settings);
