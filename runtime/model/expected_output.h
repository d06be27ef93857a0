// A whole program's own check: a pattern that its output must hold, from --expect or `prints`.
#pragma once

#include "base/error.h"

#include <stdbool.h>

typedef enum {
    OUTPUT_NOT_JUDGED, // There is no pattern, or no output that can be believed.
    OUTPUT_MATCHES,
    OUTPUT_DIFFERS,
    OUTPUT_TOO_LONG,      // There is no match in the part of it that was kept.
    OUTPUT_SEARCH_FAILED, // The pattern backtracked past the library's limit.
} OutputMatch;

// The error is a clause to follow the name of the option or the key.
GRegex *expected_output_compile(const char *pattern, GError **error);
// `output` is valid UTF-8.
OutputMatch expected_output_match(const GRegex *pattern, const char *output);
