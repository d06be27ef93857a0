// Two runs as the public JSON of `warpwatch compare --json`.
#pragma once

#include "explain/change.h"

// The subject of its sentence.
#define COMPARISON_SUBJECT "Against A, B"

json_t *comparison_json(const Change *change, const char *a_name, const char *b_name);
