// The lines of a source that has #line marks, numbered from 1 with the marks left out.
//
// A recording stands for a source wherever its file is and whatever stands above it in a script. So
// an inspection is stored with these numbers, and gets its places when it is read.
#pragma once

#include "model/inspection/inspection.h"

typedef struct {
    Place place;
    const char *at; // Into the source.
    int length;
} SourceLine;

typedef struct {
    GArray *lines;       // Of SourceLine.
    GHashTable *numbers; // From a Place to the first line that has it.
    GPtrArray *files;    // That the marks name, each once.
} SourceLines;

// `source` must outlive the result.
SourceLines *source_lines_new(const char *source);
void source_lines_free(SourceLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceLines, source_lines_free)

// NULL for a number out of range.
const SourceLine *source_lines_get(const SourceLines *lines, gint64 number);
// 0 for a place that the source lacks. Its file may be a compiler's path.
int source_lines_number(const SourceLines *lines, Place place);
// The number of the line that holds a byte of the source.
int source_lines_number_at(const SourceLines *lines, const char *at);
// The file, as the marks name it, that a compiler's path stands for; or NULL.
const char *source_lines_file(const SourceLines *lines, const char *path);
