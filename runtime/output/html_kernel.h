// A kernel in the report: its source with the costs in the margin, and one warp's lanes.
#pragma once

#include "explain/lanes/focus.h"

// `focus` has a line, which is `marked` or not.
void html_kernel_source(GString *page, const Focus *focus, bool marked);
// The picture of the focus, with its caption.
void html_kernel_picture(GString *page, const Focus *focus);
