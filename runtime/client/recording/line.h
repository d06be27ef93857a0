// A line of a recording, checked and indexed without being parsed. A run needs two lines of a file
// that may have a hundred thousand, and Jansson's tree takes ten times the room of the text.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A stretch of the file's text. `at` is NULL for a member that the line lacks.
typedef struct {
    const char *at;
    gsize length;
} Slice;

// The values of the members that say what a line is.
typedef struct {
    Slice build, report, plan, measurement, settings;
} LineIndex;

// False unless the line is one JSON value. A line feed or a zero byte must follow it.
bool line_index(Slice line, LineIndex *index);
