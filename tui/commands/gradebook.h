// A class's marks, and the forms in which `warpwatch grade` prints them. docs/grading.md has each.
#pragma once

#include "course/exercise/grader.h"
#include "options.h"

// All is borrowed.
typedef struct {
    const Exercise *exercise;
    GPtrArray *handins;
    GPtrArray *marks; // The Marks of each.
    bool reveal;      // Hidden tests say all that they know.
    bool ascii;
} Gradebook;

typedef struct {
    const char *name;
    bool single; // It holds one submission.
    void (*print)(const Gradebook *book);
} GradeFormat;

// The one that --format, --json or --csv names.
const GradeFormat *gradebook_format(const Options *options, GError **error);
// The table's form for one submission, with every message. The book need not hold it.
void gradebook_print_one(const Gradebook *book, const char *path, const Marks *marks);
