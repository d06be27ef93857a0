#include "preload/standin/libraries/algebra.h"

#include "preload/standin/core/memory.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/libraries/numbers.h"

#include <dlfcn.h>

// The host's BLAS does about this many multiplications while the simulator runs one instruction.
enum { PRODUCTS_PER_INSTRUCTION = 400, ELEMENTS_PER_INSTRUCTION = 4, COLUMN_MAJOR = 102 };
enum { PLAIN = 111, TRANSPOSED = 112 };

typedef struct {
    void (*gemm)(int order, int a_how, int b_how, int m, int n, int k, double alpha,
                 const double *a, int a_step, const double *b, int b_step, double beta, double *c,
                 int c_step);
    double (*dot)(int count, const double *x, int x_step, const double *y, int y_step);
    double (*norm)(int count, const double *x, int step);
    double (*absolute_sum)(int count, const double *x, int step);
    size_t (*largest)(int count, const double *x, int step);
    size_t (*smallest)(int count, const double *x, int step);
} Blas;

typedef struct {
    Work work;
    Algebra algebra;
    double alpha, beta; // For those that were read when the call was made.
} AlgebraWork;

// The OpenBLAS that pip installs puts a prefix before each name.
static void *blas_function(void *library, const char *name) {
    g_autofree char *prefixed = g_strconcat("scipy_", name, NULL);
    void *function = dlsym(library, name);
    return function ? function : dlsym(library, prefixed);
}

// It is loaded late, since it starts a thread for each core.
static const Blas *host_blas(void) {
    static Blas blas;
    const char *named = g_getenv("WARPWATCH_BLAS");
    void *library = blas.gemm ? NULL : dlopen(named ? named : "libopenblas.so.0", RTLD_NOW);
    if (library)
        blas =
            (Blas){blas_function(library, "cblas_dgemm"),  blas_function(library, "cblas_ddot"),
                   blas_function(library, "cblas_dnrm2"),  blas_function(library, "cblas_dasum"),
                   blas_function(library, "cblas_idamax"), blas_function(library, "cblas_idamin")};
    return blas.gemm ? &blas : NULL;
}

// ---- Operands ----

static int64_t count_of(const Operand *operand) {
    return operand->rows * operand->columns;
}

// A vector with a negative step starts at its far end.
static int64_t column_at(const Operand *operand, int64_t column) {
    return (operand->step < 0 ? column - (operand->columns - 1) : column) * operand->step;
}

static uint64_t start_of(const Operand *operand, int batch) {
    return address_of(operand->pointer) +
           (uint64_t)(batch * operand->batch_step) * number_bytes(operand->type);
}

static uint64_t reach_of(const Operand *operand) {
    int64_t count = (operand->columns - 1) * ABS(operand->step) + operand->rows;
    return count_of(operand) ? (uint64_t)count * number_bytes(operand->type) : 0;
}

// Where the host finds an operand. One that a kernel could not reach spoils the context.
static void *locate(const Operand *operand, int batch, bool may_be_pageable) {
    uint64_t start = start_of(operand, batch);
    SimAllocation found;
    Region region = memory_find(start);
    if (region.kind == REGION_PAGEABLE && may_be_pageable) return host_pointer(start);
    if (region_is_for_kernels(region) && region_holds(region, start, reach_of(operand)) &&
        sim_memory_find(memory_simulated(), start, &found))
        return (char *)found.data + (start - found.address);
    context_spoil(cudaErrorIllegalAddress);
    return NULL;
}

// Another stream may be at work in the gaps between its columns.
static void mark(const Operand *operand, int batch, bool written) {
    bool is_gapless = ABS(operand->step) == operand->rows;
    uint64_t each = number_bytes(operand->type);
    uint64_t bytes = is_gapless ? reach_of(operand) : (uint64_t)operand->rows * each;
    for (int64_t column = 0; column < (is_gapless ? 1 : operand->columns); column++) {
        uint64_t start = start_of(operand, batch) + (uint64_t)(column * ABS(operand->step)) * each;
        if (written) {
            memory_mark_written(start, bytes, false);
        } else {
            memory_mark_read(start, bytes);
        }
    }
}

// Its columns with no gaps between them; zeros for an operand that is left out or not read.
static double *gather(const Operand *operand, int batch, bool is_read) {
    double *numbers = g_new0(double, (gsize)count_of(operand) + 1), *next = numbers;
    const void *from = is_read && count_of(operand) ? locate(operand, batch, false) : NULL;
    if (from) mark(operand, batch, false);
    for (int64_t column = 0; from && column < operand->columns; column++) {
        for (int64_t row = 0; row < operand->rows; row++)
            *next++ = number_at(from, column_at(operand, column) + row, operand->type);
    }
    return numbers;
}

static void scatter(const Operand *operand, int batch, const double *numbers, bool is_result) {
    void *to = count_of(operand) && !context_error() ? locate(operand, batch, is_result) : NULL;
    for (int64_t column = 0; to && column < operand->columns; column++) {
        for (int64_t row = 0; row < operand->rows; row++)
            number_set(to, column_at(operand, column) + row, operand->type, *numbers++);
    }
    if (to) mark(operand, batch, true);
}

static double element_of(const Operand *operand, const double *numbers, int64_t row,
                         int64_t column) {
    return operand->transposed ? numbers[row * operand->rows + column]
                               : numbers[column * operand->rows + row];
}

// ---- Operations ----

static void add(const Algebra *how, double alpha, double beta, const double *a, const double *b,
                double *c) {
    for (int64_t column = 0; column < how->c.columns; column++) {
        for (int64_t row = 0; row < how->c.rows; row++) {
            double first = count_of(&how->a) ? alpha * element_of(&how->a, a, row, column) : 0;
            *c++ = count_of(&how->b) ? first + beta * element_of(&how->b, b, row, column) : first;
        }
    }
}

// A vector is one row, so where c is one, the product has one column that lies the same way.
static void multiply(const Algebra *how, double alpha, double beta, const double *a,
                     const double *b, double *c) {
    int m = (int)(how->a.transposed ? how->a.columns : how->a.rows);
    int k = (int)(how->a.transposed ? how->a.rows : how->a.columns);
    int n = (int)(how->b.transposed ? how->b.rows : how->b.columns);
    host_blas()->gemm(COLUMN_MAJOR, how->a.transposed ? TRANSPOSED : PLAIN,
                      how->b.transposed ? TRANSPOSED : PLAIN, m, n, k, alpha, a,
                      (int)MAX(how->a.rows, 1), b, (int)MAX(how->b.rows, 1), beta, c, MAX(m, 1));
}

static double reduce(AlgebraKind kind, int count, const double *a, const double *b) {
    if (count == 0) return 0;
    switch (kind) {
    case ALGEBRA_DOT: return host_blas()->dot(count, a, 1, b, 1);
    case ALGEBRA_NORM: return host_blas()->norm(count, a, 1);
    case ALGEBRA_ABSOLUTE_SUM: return host_blas()->absolute_sum(count, a, 1);
    // cuBLAS counts from 1.
    case ALGEBRA_LARGEST: return (double)host_blas()->largest(count, a, 1) + 1;
    default: return (double)host_blas()->smallest(count, a, 1) + 1;
    }
}

static double scalar_of(const Operand *operand, double known) {
    g_autofree double *number = gather(operand, 0, true);
    return operand->pointer ? *number : known;
}

static void run_batch(const AlgebraWork *work, int batch) {
    const Algebra *how = &work->algebra;
    double alpha = scalar_of(&how->alpha, work->alpha), beta = scalar_of(&how->beta, work->beta);
    bool reduces = how->kind >= ALGEBRA_DOT;
    // As in BLAS, an operand whose factor is zero is not read, and so may be NULL or hold NaN.
    double b_factor = how->kind == ALGEBRA_ADD ? beta : alpha;
    g_autofree double *a = gather(&how->a, batch, alpha != 0 || how->kind == ALGEBRA_SCALE);
    g_autofree double *b = gather(&how->b, batch, b_factor != 0);
    g_autofree double *c = gather(&how->c, batch, !reduces);
    if (how->kind == ALGEBRA_ADD || how->kind == ALGEBRA_SCALE) add(how, alpha, beta, a, b, c);
    if (how->kind == ALGEBRA_PRODUCT) multiply(how, alpha, beta, a, b, c);
    if (how->kind == ALGEBRA_SWAP) scatter(&how->a, batch, c, false);
    if (reduces) *c = reduce(how->kind, (int)count_of(&how->a), a, b);
    scatter(&how->c, batch, how->kind == ALGEBRA_SWAP ? a : c, reduces);
}

static void run(const Work *work) {
    const Algebra *how = &((const AlgebraWork *)work)->algebra;
    double inner = (double)(how->a.transposed ? how->a.rows : how->a.columns);
    double products = how->kind == ALGEBRA_PRODUCT ? (double)count_of(&how->c) * inner : 0;
    double elements =
        (double)count_of(&how->a) + (double)count_of(&how->b) + (double)count_of(&how->c);
    if (!survey_afford(memory_survey(), how->batches * (products / PRODUCTS_PER_INSTRUCTION +
                                                        elements / ELEMENTS_PER_INSTRUCTION))) {
        notes_distrust("its cuBLAS calls are too large to work out here, so some were left out");
        memory_mark_written(start_of(&how->c, 0), reach_of(&how->c), true);
        return;
    }
    for (int batch = 0; batch < how->batches && !context_error(); batch++)
        run_batch((const AlgebraWork *)work, batch);
}

static void watch(const Work *work, Serial serial) {
    const Operand *c = &((const AlgebraWork *)work)->algebra.c;
    memory_watch(WATCH_KERNEL_MEMORY, start_of(c, 0), reach_of(c), serial, work->call);
}

static double take_scalar(Operand *operand, bool on_host) {
    if (!operand->pointer || !on_host) return 1;
    double value = number_at(operand->pointer, 0, operand->type);
    *operand = (Operand){0};
    return value;
}

Work *algebra_work(const Algebra *algebra, bool scalars_on_host) {
    static const WorkKind kind = {cudaGraphNodeTypeKernel, run, watch};
    if (!host_blas()) {
        notes_add((StandinNote){"unsupported", call_number()},
                  "With no GPU, cuBLAS calls need OpenBLAS. Install it, as libopenblas0.");
        notes_distrust("its cuBLAS calls were left out");
        return NULL;
    }
    const Operand *operands[] = {&algebra->a, &algebra->b, &algebra->c};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        if (number_bytes(operands[i]->type)) continue;
        notes_missing("cuBLAS for complex and 8-bit floating types");
        return NULL;
    }
    AlgebraWork *work = work_new(&kind, sizeof *work);
    work->algebra = *algebra;
    work->alpha = take_scalar(&work->algebra.alpha, scalars_on_host);
    work->beta = take_scalar(&work->algebra.beta, scalars_on_host);
    return &work->work;
}
