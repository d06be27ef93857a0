// Two runs as the text that `warpwatch compare` prints.
#pragma once

#include "explain/change.h"

// Free with g_free.
char *side_by_side_page(const Change *change, const char *a_name, const char *b_name, bool ascii);
