// The pictures of one warp. Each makes do with the pane that it is given, down to
// PICTURE_LEAST_ROWS, and returns how many rows it used.
#pragma once

#include "explain/lanes/focus.h"
#include "screen/canvas.h"

enum { PICTURE_LEAST_ROWS = 3 };

// These need a focus with a step, and the first two with an access as well.
int picture_sectors(const Focus *focus, Pane pane);
int picture_towers(const Focus *focus, Pane pane);
int picture_paths(const Focus *focus, Pane pane);
// `focus` is from focus_on_elements.
int picture_elements(const Focus *focus, Pane pane);
int picture_hazard(const Focus *focus, Pane pane);
