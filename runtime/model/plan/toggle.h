// The settings that every experiment has. Each is a trap that a learner can walk into or out of.
#pragma once

#include "model/plan/choice.h"

typedef enum {
    TOGGLE_TRANSFERS,
    TOGGLE_WARMUP,
    TOGGLE_SYNC,
    TOGGLE_LAUNCH,
    TOGGLE_PINNED,
    TOGGLE_TIMER,
    TOGGLE_CACHE,
    TOGGLE_COUNT,
} ToggleId;

typedef struct {
    const char *name, *title;
    char key;
    bool on_by_default, always_shown;
    const char *off, *on; // The names of its two values, or NULL for false and true.
    const char *help;
} Toggle;

extern const Toggle toggles[TOGGLE_COUNT];

// The toggle of that name, or NULL.
const Toggle *toggle_find(const char *name);
// Its value as scripts and JSON spell it.
Choice toggle_value(const Toggle *toggle, bool on);
