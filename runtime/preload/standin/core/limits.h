// The limits of cudaDeviceSetLimit. Kernels are held to those on the stack and the heap.
#pragma once

#include "preload/standin/core/call.h"

bool limits_exists(enum cudaLimit limit);
size_t limits_get(enum cudaLimit limit);
// Rounds the value, or refuses it, as the runtime does.
cudaError_t limits_set(enum cudaLimit limit, size_t value);
void limits_reset(void);
