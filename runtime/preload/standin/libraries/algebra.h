// Linear algebra on device memory, as work. Operands of any type are gathered as doubles, given to
// the host's BLAS and rounded once on the way back, so a result may differ from a GPU's in its last
// digits, as one GPU's may from another's.
#pragma once

#include "preload/standin/core/work.h"

#include <library_types.h>

// Column by column. A vector is one row, and its step is the distance between its columns.
typedef struct {
    const void *pointer; // NULL for an operand that the operation lacks.
    cudaDataType type;
    int64_t rows, columns, step;
    bool transposed;
    int64_t batch_step;
} Operand;

typedef enum {
    ALGEBRA_ADD,     // c = alpha a + beta b, with either left out
    ALGEBRA_SCALE,   // c = alpha a, which is read even if alpha is 0
    ALGEBRA_PRODUCT, // c = alpha a b + beta c
    ALGEBRA_SWAP,    // a and c
    ALGEBRA_DOT,     // The rest make one number of a, and this one of b too.
    ALGEBRA_NORM,
    ALGEBRA_ABSOLUTE_SUM,
    ALGEBRA_LARGEST,
    ALGEBRA_SMALLEST,
} AlgebraKind;

typedef struct {
    AlgebraKind kind;
    Operand a, b, c;
    Operand alpha, beta; // Single numbers; 1 if left out.
    int batches;
} Algebra;

// NULL for a type that is not known, or if the host has no BLAS, which leaves a note. Scalars in
// the host's memory are read now.
Work *algebra_work(const Algebra *algebra, bool scalars_on_host);
