// The terms that PTX shares with the reports of whatever runs it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SIM_LANES = 32, SIM_INNER_EXTENTS = 3 };

// The innermost line of the user's own files. `file` is as the PTX names it; NULL and 0 if unknown.
typedef struct {
    const char *file;
    int line;
} SimPlace;

typedef enum {
    SIM_SPACE_GENERIC, // In a report: an address that belongs to nothing.
    SIM_SPACE_GLOBAL,
    SIM_SPACE_SHARED,
    SIM_SPACE_LOCAL,
    SIM_SPACE_CONSTANT,
    SIM_SPACE_PARAMETER,
    SIM_SPACE_REGISTER, // In a report: a plain variable.
} SimSpace;
