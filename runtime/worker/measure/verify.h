// The result check, which is the same for every machine.
#pragma once

#include "worker/measure/machine.h"

// Checks the outputs and guard bands of the machine's last run, running again where that is the
// only way to know.
bool verify_outputs(Backend *machine, Check *check, GError **error);
