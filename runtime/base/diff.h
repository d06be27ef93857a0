// The difference between two lists of lines.
#pragma once

#include <glib.h>

typedef struct {
    char change; // ' ', '+' or '-'.
    int index;   // Among the old lines for '-', and otherwise among the new.
} DiffLine;

// An array of DiffLine that holds every new line in order, with the old ones that have gone in
// their places.
GArray *diff_lines(char **old, char **new);
// The index of the new line that stands for an old one: itself, or the most alike of those that
// replaced it, or else the one after. If none of those shares half of it, a line added elsewhere
// that does is taken. -1 if there is none.
int diff_successor(char **old, char **new, int index);
