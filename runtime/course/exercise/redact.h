// Cuts an exercise's secrets out of its script's text, and leaves the rest as its author wrote it.
#pragma once

#include "course/exercise/exercise.h"

// The script without its `solution`, its hidden tests and the lines from `-- begin hidden` to
// `-- end hidden`. Fails, with the line, if any trace of them would be left. Free with g_free.
char *redact_script(const Exercise *exercise, GError **error);
