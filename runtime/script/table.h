// Works out how a text of numbers is laid out, and refuses one that could be misread. Each refusal
// names its line and the option that settles it.
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdio.h>
#include <string.h>

#include "script/text/cells.h"

// What a script says of a table. A mark that it leaves out is NULL.
typedef struct {
    int header_lines;
    const char *decimal, *thousands, *missing;
    bool ragged;
    // The script takes its sizes from the file, so no count of its own would expose a lost number.
    bool gives_sizes;
} TableOptions;

// It borrows the file's name and bytes.
typedef struct {
    const char *name;
    TableReader start;
    gint64 count, width, height;
} DataTable;

// Whether a file's name says that a spreadsheet or the like saved it.
bool table_is_sheet(const char *name);
// A zero byte must follow `bytes`. The numbers themselves are checked as they are converted.
bool table_open(const char *name, GBytes *bytes, const TableOptions *options, DataTable *table,
                GError **error);
// The start of a cell, fit for a message. Free with g_free.
char *table_cell_shown(TableCell cell);

json_t *table_format_to_json(const TableFormat *format);
TableFormat table_format_from_json(const json_t *json);
