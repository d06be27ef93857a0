// The options of standin.h, read once.
#pragma once

#include "base/json.h"
#include "estimate/profile.h"
#include "model/plan/device.h"
#include "survey/policy.h"

typedef struct {
    const char *report; // Or NULL.
    json_t *names;      // Or NULL.
    json_t *registers;  // Or NULL.
    GStrv files, debug_ptx, ptx, cubins;
    Policy policy;
    bool watches_unwritten;
    Device card;
    CardProfile *profile; // Or NULL.
} StandinSettings;

// Options that cannot be read end the process with a message, since nothing could report them.
const StandinSettings *options_get(void);
// How many registers a thread of this kernel has, as ptxas counted them; 0 if that is not known.
int options_registers(const char *symbol);
