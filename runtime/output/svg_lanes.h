// One warp's lanes as inline SVG: over sectors, over banks, or along its paths.
#pragma once

#include "explain/lanes/focus.h"

// Appends nothing for a focus with no step.
void svg_lanes(GString *page, const Focus *focus);
// A hazard's threads, joined at their address. `focus` is on one.
void svg_hazard(GString *page, const Focus *focus);
