// Turns each row of spellings.txt into a kernel that runs all of its spellings.
#pragma once

#include "operands.h"

// One result of one spelling. Its values are `cases` 64-bit words of the kernel's results.
typedef struct {
    char *spelling;
    const OperandKind *kind;
    unsigned operand_count;
    size_t operand_offsets[OPERAND_SLOTS];
} RowResult;

typedef struct {
    bool is_h100_only;
    unsigned architecture; // 80 for sm_80
    double bound_ulps;     // both bounds are 0 for an exact instruction
    double bound_absolute;
    char *ptx;       // of the kernel `row(operands, results, ramp)`
    GArray *results; // of RowResult
    unsigned spelling_count;
} SpellingRow;

// From a line in the table's notation. A mistake in it aborts.
SpellingRow *row_new(const char *line, unsigned architecture, unsigned cases);
void row_free(SpellingRow *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpellingRow, row_free)

// The rows of spellings.txt.
GPtrArray *rows_new(unsigned cases);

// The path, and the lines, of a file in this folder.
char *values_path(const char *name);
char **table_read(const char *name);
