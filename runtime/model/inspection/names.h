// What the source says that PTX does not: which lines make a function, and how arrays are declared.
#pragma once

#include "model/code/outline.h"
#include "model/inspection/source_lines.h"
#include "model/plan/report.h"

typedef struct {
    SourceLines *lines;
    Outline *outline;
    const Report *report;
} Names;

// Both must outlive it. The compiler's report may be NULL.
Names names_of(const char *source, const Report *report);
void names_clear(Names *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Names, names_clear)

// The first and last line of a function, by the numbers of source_lines.h.
typedef struct {
    int first, last;
} LineSpan;

// The function that holds a line, or that line alone.
LineSpan names_span_around(const Names *names, int number);
// {0, -1} for a kernel that the source does not plainly define.
LineSpan names_span_of(const Names *names, const char *kernel);

// Both give NULL when the source does not tell. Free with g_free.
char *names_parameter(const Names *names, const char *kernel, int position);
// The thread's own array that a line indexes or passes on.
char *names_local_array(const Names *names, int number);

// Sets the array's element size and columns from its declaration, the nearest above a line, where
// that is plain enough to read.
void names_measure_array(const Names *names, int number, InspectedArray *array);
