// Tells the launch's observer what the running warp does.
#pragma once

#include "sim/machine/machine.h"

void observe_visit(const Machine *machine, uint32_t segment, uint32_t mask);
void observe_request(const Machine *machine);
