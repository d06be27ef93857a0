// What is known of a value that should not have been read, of an index that went wrong, and of a
// sum that came out short.
#pragma once

#include <stdint.h>

// What became of a value that was read unwritten.
typedef enum {
    FATE_USED,       // By its own launch.
    FATE_USED_LATER, // A later launch read what was computed from it.
    FATE_COPIED_OUT, // The host was given that.
    FATE_LEFT,       // That is all that the program leaves, since it copies nothing back.
    FATE_UNUSED,     // It reaches no result.
} ValueFate;

typedef enum {
    INDEX_CAUSE_UNKNOWN,
    INDEX_OVERFLOWED, // In 64 bits, the same arithmetic stays inside the array.
    INDEX_WRAPPED,    // It is unsigned, and went below zero.
    INDEX_LEFT_ROW,   // One subscript of an array of arrays is outside its own extent.
    INDEX_OF_MATRIX,  // It is row * length + column, and one of the two is outside the matrix.
} IndexCause;

typedef struct {
    IndexCause cause;
    // Overflowed and wrapped: the offset that the arithmetic should have given. Left its row: the
    // offset at which that row starts. Both are in bytes.
    int64_t offset;
    // Left its row: the row's bytes. Of a matrix: its shape, in whatever the index counts.
    int64_t row_length, rows;
    // Of a matrix: the extremes among the accesses that missed it, and what the source calls
    // the three, or NULL.
    int64_t lowest_row, highest_row, lowest_column, highest_column;
    const char *row_name, *column_name, *length_name;
} IndexFacts;

typedef enum {
    SUM_CAUSE_UNKNOWN,
    SUM_HALVED_ODD, // Terms were left out just as halving their count, rounded down, leaves them.
    SUM_STALLED,    // Its last term was too small to change it.
    SUM_DRIFTED,    // Rounding took it far from the exact sum.
    SUM_UNORDERED,  // It is near, but its last digits depend on the order of the terms.
} SumCause;

typedef struct {
    SumCause cause;
    int64_t terms, lost; // All of them, and those that made no difference.
    double value, exact; // Of a rounded sum.
} SumFacts;
