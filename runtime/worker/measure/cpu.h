// Runs a plan's kernel source on the CPU, with memory of its own standing in for the GPU's.
#pragma once

#include "worker/measure/machine.h"

// It lasts as long as the process.
Backend *cpu_machine_new(Data *data);
