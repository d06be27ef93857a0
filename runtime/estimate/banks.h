// What one request's addresses ask of the banks and the cache lines.
#pragma once

#include "estimate/trace.h"
#include "sim/observer.h"

// These fill in the request's lines, sectors and wavefronts. `sass` is the instruction that makes
// it, which may be wider than the PTX's.
void banks_shared(const SimRequest *request, const Sass *sass, TracedRequest *traced);
void banks_constant(const SimRequest *request, TracedRequest *traced);
void banks_local(const SimRequest *request, TracedRequest *traced);
void banks_global(const SimRequest *request, TracedRequest *traced, LineTouch touches[SIM_LANES]);
