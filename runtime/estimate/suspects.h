// The lines whose cures are worth pricing, since each price takes a run of the model.
#pragma once

#include "estimate/replay.h"

// Of LineCure, with the most wasteful first.
GArray *suspects_find(const KernelPaths *paths, const LaunchTraffic *traffic);
