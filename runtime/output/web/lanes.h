// One warp's lanes, as figures with captions.
#pragma once

#include "explain/lanes/focus.h"

// The focus's hazard, or its lanes over sectors, over banks, or along their paths. It has a line.
void web_lanes(GString *page, const Focus *focus);
// Which thread of a traced warp gets which element. `focus` is from focus_on_elements.
void web_elements(GString *page, const Focus *focus, int warp, int most_columns);
