// What the parts of the CUDA exporter share.
#pragma once

#include "model/run.h"

typedef struct {
    const Run *run;
    const Plan *plan;
    GString *text;
    int depth;
    Outline *host_outline; // Of the plan's host code.
    GPtrArray *names;      // A C identifier for each buffer, to follow "h_", "d_" and the like.
} Writer;

// One indented line. A closing brace at its start and an opening one at its end change the depth.
void writer_line(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *writer_name(const Writer *writer, int buffer);
// The rest are the caller's to g_free.
char *writer_quoted(const char *text);
char *writer_number(const Value *value);
// Where a buffer or a slice starts, with the buffer's name after `prefix`.
char *writer_address(const Writer *writer, const Value *value, const char *prefix);
// A call's arguments, with each buffer's name after `prefix`.
char *writer_arguments(const Writer *writer, const Op *op, const char *prefix);
// The type of one field, as C names it.
char *writer_field_type(Field field);

// cuda_data.c: the parts of main() around the runs.
void write_host_data(Writer *writer);
void write_reference(Writer *writer);
void write_host_restore(Writer *writer);
void write_device_data(Writer *writer);
void write_constants(Writer *writer);
void write_restore(Writer *writer);
void write_check(Writer *writer);
// cuda_program.c. Free the variable's name with g_free.
char *writer_stopwatch(int watch);
void write_ops(Writer *writer, OpList ops, bool timed);
