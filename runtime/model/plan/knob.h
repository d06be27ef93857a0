// A setting of an experiment's own, and the values that the keys and a sweep move it through.
#pragma once

#include "model/plan/choice.h"

typedef struct {
    const char *name;
    Choice *values; // As the script lists them.
    int value_count;
    bool plain; // Written as a bare value, so it has no list to move along.
} Knob;

// An array of Choice, to sweep it over. A plain size or block gets a range around its own value.
GArray *knob_values(const Knob *knob);
// The value one place up (+1) or down (-1) from `value`; CHOICE_NONE at the end.
Choice knob_neighbour(const Knob *knob, Choice value, int direction);
