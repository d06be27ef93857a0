// How debug code worked out the address of a load or a store. The registers that it started from
// are further operands of that op, so that the arithmetic can be done again when it has gone wrong.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_TERMS = 40, MOST_ROW_LEVELS = 3, NO_TERM = UINT8_MAX };

typedef enum {
    TERM_OPERAND,
    TERM_CONSTANT,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_WIDEN,
} TermKind;

typedef struct {
    uint8_t kind;
    uint8_t a, b; // Earlier terms; or `a` is the operand's number.
    bool wide, is_unsigned;
    int64_t constant;
} IndexTerm;

// In `array[i][j]`, the address of `array[i]` and its size.
typedef struct {
    uint8_t operand;
    uint32_t bytes;
} RowLevel;

// An index of the form row * length + column, in units of `bytes`.
typedef struct {
    uint8_t index, row, length; // Terms. `index` is NO_TERM for any other form.
    uint32_t bytes;
    const char *row_name, *column_name, *length_name;
} MatrixIndex;

typedef struct {
    const IndexTerm *terms; // The last is the address, less the op's own offset.
    unsigned term_count;
    RowLevel levels[MOST_ROW_LEVELS]; // The innermost first.
    unsigned level_count;
    MatrixIndex matrix;
} Subscript;
