// cuBLAS's common calls for real numbers. Its header is not in every toolkit, and is not needed:
// all that the calls take are ints and pointers.
#include "preload/standin/core/copy.h"
#include "preload/standin/core/submit.h"
#include "preload/standin/libraries/algebra.h"
#include "preload/standin/libraries/numbers.h"

#include <stdio.h>

enum { SUCCESS = 0, NOT_INITIALISED = 1, INVALID = 7, MAPPING = 11, FAILED = 13, UNSUPPORTED = 15 };
// The compute types whose scalars are not floats. Each has a pedantic twin, one higher.
enum { COMPUTE_16F = 64, COMPUTE_64F = 70, COMPUTE_32I = 72 };
enum { LAST_OPERATION = 2 }; // CUBLAS_OP_C

typedef struct {
    cudaStream_t stream;
    int scalars_on_device, math_mode;
} Handle;

static int leave(int status) {
    call_leave(cudaSuccess);
    return status;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BLAS_CALL(name, parameters, outcome)                                                       \
    EXPORT int name parameters;                                                                    \
    int name parameters {                                                                          \
        return leave(call_enter(#name, true) ? FAILED : (outcome));                                \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define WITH_HANDLE(change) (handle ? ((change), SUCCESS) : NOT_INITIALISED)

BLAS_CALL(cublasCreate_v2, (Handle * *handle), WITH_HANDLE(*handle = g_new0(Handle, 1)))
BLAS_CALL(cublasDestroy_v2, (Handle * handle), WITH_HANDLE((queue_wait_all(), g_free(handle))))
BLAS_CALL(cublasSetStream_v2, (Handle * handle, cudaStream_t stream),
          WITH_HANDLE(handle->stream = stream))
BLAS_CALL(cublasGetStream_v2, (Handle * handle, cudaStream_t *stream),
          WITH_HANDLE(*stream = handle->stream))
BLAS_CALL(cublasSetPointerMode_v2, (Handle * handle, int mode),
          WITH_HANDLE(handle->scalars_on_device = mode))
BLAS_CALL(cublasGetPointerMode_v2, (Handle * handle, int *mode),
          WITH_HANDLE(*mode = handle->scalars_on_device))
BLAS_CALL(cublasSetMathMode, (Handle * handle, int mode), WITH_HANDLE(handle->math_mode = mode))
BLAS_CALL(cublasGetMathMode, (Handle * handle, int *mode), WITH_HANDLE(*mode = handle->math_mode))
BLAS_CALL(cublasSetWorkspace_v2, (Handle * handle, void *room, size_t bytes), WITH_HANDLE((void)0))

// ---- Copies ----

static int move(int rows, int columns, int bytes, const void *from, int from_step, void *to,
                int to_step, cudaStream_t stream, bool blocking) {
    if (rows < 0 || columns < 0 || bytes <= 0 || from_step <= 0 || to_step <= 0) return INVALID;
    size_t size = (size_t)bytes;
    Copy copy = {{address_of(to), size * (size_t)to_step},
                 {address_of(from), size * (size_t)from_step},
                 {size * (size_t)rows, (size_t)columns, 1},
                 cudaMemcpyDefault};
    if (rows == from_step && rows == to_step)
        copy = copy_of_bytes(to, from, copy.extent.width * copy.extent.height, cudaMemcpyDefault);
    return copy_submit(copy, stream, blocking) ? MAPPING : SUCCESS;
}

#define ENDS int bytes, const void *from, int from_step, void *to, int to_step
#define MOVE(rows, columns, stream, blocking)                                                      \
    move(rows, columns, bytes, from, from_step, to, to_step, stream, blocking)
#define COPY_CALLS(Way)                                                                            \
    BLAS_CALL(cublas##Way##Vector, (int count, ENDS), MOVE(1, count, NULL, true))                  \
    BLAS_CALL(cublas##Way##Matrix, (int rows, int columns, ENDS), MOVE(rows, columns, NULL, true)) \
    BLAS_CALL(cublas##Way##VectorAsync, (int count, ENDS, cudaStream_t stream),                    \
              MOVE(1, count, stream, false))                                                       \
    BLAS_CALL(cublas##Way##MatrixAsync, (int rows, int columns, ENDS, cudaStream_t stream),        \
              MOVE(rows, columns, stream, false))

COPY_CALLS(Set)
COPY_CALLS(Get)

// ---- Arithmetic ----

// Level 1 takes a negative count as none.
static Operand vector(cudaDataType type, const void *pointer, int count, int step) {
    return (Operand){pointer, type, 1, MAX(count, 0), step};
}

static Operand scalar(cudaDataType type, const void *pointer) {
    return vector(type, pointer, 1, 1);
}

// `rows` and `columns` are those that it has after any transposition.
static Operand matrix(cudaDataType type, const void *pointer, int transposed, int rows, int columns,
                      int step) {
    return (Operand){pointer, type,      transposed ? columns : rows, transposed ? rows : columns,
                     step,    transposed};
}

static Operand column(Operand row) {
    row.transposed = true;
    return row;
}

static Operand strided(Operand operand, long long batch_step) {
    operand.batch_step = batch_step;
    return operand;
}

static bool is_given(const Operand *scalar) {
    return scalar->pointer || !scalar->rows;
}

static int perform(const Handle *handle, Algebra how) {
    if (!handle) return NOT_INITIALISED;
    if (!is_given(&how.alpha) || !is_given(&how.beta)) return INVALID;
    Work *work = algebra_work(&how, !handle->scalars_on_device);
    if (!work) return UNSUPPORTED;
    if (submit(handle->stream, work)) return FAILED;
    bool waits = how.kind >= ALGEBRA_DOT && !handle->scalars_on_device;
    return waits && submit_wait(handle->stream) ? FAILED : SUCCESS;
}

// A condition on an argument, which cuBLAS numbers from 1 after the handle.
typedef struct {
    int position;
    bool holds;
} Rule;

// cuBLAS names the first argument that breaks its rule, on standard output.
static int check_rules(const Handle *handle, const char *routine, const Rule *rules) {
    if (!handle) return NOT_INITIALISED;
    while (rules->position && rules->holds) rules++;
    if (!rules->position) return SUCCESS;
    printf(" ** On entry to %-6s parameter number %d had an illegal value\n", routine,
           rules->position);
    return INVALID;
}
#define CHECK(routine, ...) check_rules(handle, routine, (const Rule[]){__VA_ARGS__, {0}})

static bool is_operation(int how) {
    return how >= 0 && how <= LAST_OPERATION;
}

static bool columns_fit(Operand matrix) {
    return matrix.step >= MAX(matrix.rows, 1);
}

// A routine of one vector takes it as empty unless its step is positive.
#define LONE_X(type) vector(type, x, x_step > 0 ? count : 0, x_step)
#define X(type) vector(type, x, count, x_step)
#define Y(type) vector(type, y, count, y_step)
#define X_PARAMETERS Handle *handle, int count, const void *x, int x_step
#define PERFORM(...) perform(handle, (Algebra){__VA_ARGS__, .batches = 1})
#define REDUCTION(name, kind, type, result_type)                                                   \
    BLAS_CALL(name, (X_PARAMETERS, void *result),                                                  \
              PERFORM(kind, LONE_X(type), .c = scalar(result_type, result)))

#define LEVEL_1(T, t, type)                                                                        \
    BLAS_CALL(cublas##T##axpy_v2,                                                                  \
              (Handle * handle, int count, const void *alpha, const void *x, int x_step, void *y,  \
               int y_step),                                                                        \
              PERFORM(ALGEBRA_ADD, X(type), Y(type), Y(type), scalar(type, alpha)))                \
    BLAS_CALL(cublas##T##scal_v2,                                                                  \
              (Handle * handle, int count, const void *alpha, void *x, int x_step),                \
              PERFORM(ALGEBRA_SCALE, LONE_X(type), .c = LONE_X(type), scalar(type, alpha)))        \
    BLAS_CALL(cublas##T##copy_v2, (X_PARAMETERS, void *y, int y_step),                             \
              PERFORM(ALGEBRA_ADD, X(type), .c = Y(type)))                                         \
    BLAS_CALL(cublas##T##swap_v2, (X_PARAMETERS, void *y, int y_step),                             \
              PERFORM(ALGEBRA_SWAP, X(type), .c = Y(type)))                                        \
    BLAS_CALL(cublas##T##dot_v2, (X_PARAMETERS, const void *y, int y_step, void *result),          \
              PERFORM(ALGEBRA_DOT, X(type), Y(type), scalar(type, result)))                        \
    REDUCTION(cublas##T##nrm2_v2, ALGEBRA_NORM, type, type)                                        \
    REDUCTION(cublas##T##asum_v2, ALGEBRA_ABSOLUTE_SUM, type, type)                                \
    REDUCTION(cublasI##t##amax_v2, ALGEBRA_LARGEST, type, CUDA_R_32I)                              \
    REDUCTION(cublasI##t##amin_v2, ALGEBRA_SMALLEST, type, CUDA_R_32I)

// Unlike the others it prints nothing, and takes a negative size as none.
static int multiply_vector(const Handle *handle, Algebra how) {
    if (!handle) return NOT_INITIALISED;
    if (how.a.rows <= 0 || how.a.columns <= 0) return SUCCESS;
    return columns_fit(how.a) ? perform(handle, how) : INVALID;
}

static int add_outer_product(const Handle *handle, const char *routine, Algebra how) {
    return CHECK(routine, {1, how.c.rows >= 0}, {2, how.c.columns >= 0}, {5, how.a.step != 0},
                 {7, how.b.step != 0}, {9, columns_fit(how.c)})
               ?: perform(handle, how);
}

// A sum may take the place of a term only if each element stays where it is.
static bool may_share(Operand term, Operand sum) {
    return term.pointer != sum.pointer || (!term.transposed && term.step == sum.step);
}

static int add_matrices(const Handle *handle, const char *routine, int a_how, int b_how,
                        Algebra how) {
    int status = CHECK(routine, {1, is_operation(a_how)}, {2, is_operation(b_how)},
                       {3, how.c.rows >= 0}, {4, how.c.columns >= 0}, {7, columns_fit(how.a)},
                       {10, columns_fit(how.b)}, {12, columns_fit(how.c)});
    if (status) return status;
    return may_share(how.a, how.c) && may_share(how.b, how.c) ? perform(handle, how) : INVALID;
}

#define LEVEL_2(T, type)                                                                           \
    BLAS_CALL(                                                                                     \
        cublas##T##gemv_v2,                                                                        \
        (Handle * handle, int how, int m, int n, const void *alpha, const void *a, int a_step,     \
         const void *x, int x_step, const void *beta, void *y, int y_step),                        \
        multiply_vector(handle, (Algebra){ALGEBRA_PRODUCT, (Operand){a, type, m, n, a_step, how},  \
                                          column(vector(type, x, how ? m : n, x_step)),            \
                                          vector(type, y, how ? n : m, y_step),                    \
                                          scalar(type, alpha), scalar(type, beta), 1}))            \
    BLAS_CALL(cublas##T##ger_v2,                                                                   \
              (Handle * handle, int m, int n, const void *alpha, const void *x, int x_step,        \
               const void *y, int y_step, void *a, int a_step),                                    \
              add_outer_product(handle, #T "GER",                                                  \
                                (Algebra){ALGEBRA_PRODUCT, column(vector(type, x, m, x_step)),     \
                                          vector(type, y, n, y_step),                              \
                                          matrix(type, a, false, m, n, a_step),                    \
                                          scalar(type, alpha), .batches = 1}))                     \
    BLAS_CALL(cublas##T##geam,                                                                     \
              (Handle * handle, int a_how, int b_how, int m, int n, const void *alpha,             \
               const void *a, int a_step, const void *beta, const void *b, int b_step, void *c,    \
               int c_step),                                                                        \
              add_matrices(handle, #T "GEAM", a_how, b_how,                                        \
                           (Algebra){ALGEBRA_ADD, matrix(type, a, a_how, m, n, a_step),            \
                                     matrix(type, b, b_how, m, n, b_step),                         \
                                     matrix(type, c, false, m, n, c_step), scalar(type, alpha),    \
                                     scalar(type, beta), 1}))

// A product of matrices, and the numbers that its complaints give to the three leading dimensions.
typedef struct {
    const char *name;
    int a_step, b_step, c_step;
} Gemm;

// The table of cublasGemmEx, for real numbers.
static bool types_agree(const Algebra *how) {
    cudaDataType in = how->a.type, out = how->c.type, sum = how->alpha.type;
    if (in != how->b.type) return false;
    if (sum == CUDA_R_32I) return in == CUDA_R_8I && out == sum;
    if (sum != CUDA_R_32F) return in == sum && out == sum;
    if (in == CUDA_R_16F || in == CUDA_R_16BF) return out == in || out == sum;
    return (in == sum || in == CUDA_R_8I) && out == sum;
}

static int multiply_matrices(const Handle *handle, Gemm gemm, int a_how, int b_how, Algebra how) {
    int64_t inner = how.a.transposed ? how.a.rows : how.a.columns;
    int status = CHECK(gemm.name, {1, is_operation(a_how)}, {2, is_operation(b_how)},
                       {3, how.c.rows >= 0}, {4, how.c.columns >= 0}, {5, inner >= 0},
                       {gemm.a_step, columns_fit(how.a)}, {gemm.b_step, columns_fit(how.b)},
                       {gemm.c_step, columns_fit(how.c)}, {14, how.batches >= 0});
    if (status) return status;
    // A type that the stand-in lacks is named as such further on.
    bool is_known = number_bytes(how.a.type) && number_bytes(how.c.type);
    return is_known && !types_agree(&how) ? UNSUPPORTED : perform(handle, how);
}

#define GEMM_PARAMETERS Handle *handle, int a_how, int b_how, int m, int n, int k, const void *alpha
#define GEMM(gemm, a_type, b_type, c_type, scalar_type, a_stride, b_stride, c_stride, batches)     \
    multiply_matrices(handle, gemm, a_how, b_how,                                                  \
                      (Algebra){ALGEBRA_PRODUCT,                                                   \
                                strided(matrix(a_type, a, a_how, m, k, a_step), a_stride),         \
                                strided(matrix(b_type, b, b_how, k, n, b_step), b_stride),         \
                                strided(matrix(c_type, c, false, m, n, c_step), c_stride),         \
                                scalar(scalar_type, alpha), scalar(scalar_type, beta), batches})
#define LEVEL_3(T, plain_name, type)                                                               \
    BLAS_CALL(plain_name,                                                                          \
              (GEMM_PARAMETERS, const void *a, int a_step, const void *b, int b_step,              \
               const void *beta, void *c, int c_step),                                             \
              GEMM(((Gemm){#T "GEMM", 8, 10, 13}), type, type, type, type, 0, 0, 0, 1))            \
    BLAS_CALL(cublas##T##gemmStridedBatched,                                                       \
              (GEMM_PARAMETERS, const void *a, int a_step, long long a_stride, const void *b,      \
               int b_step, long long b_stride, const void *beta, void *c, int c_step,              \
               long long c_stride, int batches),                                                   \
              GEMM(((Gemm){#T "gemmStridedBatched", 8, 10, 13}), type, type, type, type, a_stride, \
                   b_stride, c_stride, batches))

LEVEL_1(S, s, CUDA_R_32F)
LEVEL_1(D, d, CUDA_R_64F)
LEVEL_2(S, CUDA_R_32F)
LEVEL_2(D, CUDA_R_64F)
LEVEL_3(S, cublasSgemm_v2, CUDA_R_32F)
LEVEL_3(D, cublasDgemm_v2, CUDA_R_64F)
LEVEL_3(H, cublasHgemm, CUDA_R_16F)

// Older programs give a data type in the place of a compute type.
static cudaDataType scalar_type_of(int compute) {
    if (compute < COMPUTE_16F) return (cudaDataType)compute;
    switch (compute & ~1) {
    case COMPUTE_16F: return CUDA_R_16F;
    case COMPUTE_64F: return CUDA_R_64F;
    case COMPUTE_32I: return CUDA_R_32I;
    default: return CUDA_R_32F;
    }
}

#define TYPED_PARAMETERS                                                                           \
    const void *a, cudaDataType a_type, int a_step, const void *b, cudaDataType b_type,            \
        int b_step, const void *beta, void *c, cudaDataType c_type, int c_step

static const Gemm typed_gemm = {"GEMM_EX ", 9, 12, 16};

BLAS_CALL(cublasGemmEx, (GEMM_PARAMETERS, TYPED_PARAMETERS, int compute, int algorithm),
          GEMM(typed_gemm, a_type, b_type, c_type, scalar_type_of(compute), 0, 0, 0, 1))
BLAS_CALL(cublasSgemmEx, (GEMM_PARAMETERS, TYPED_PARAMETERS),
          GEMM(typed_gemm, a_type, b_type, c_type, CUDA_R_32F, 0, 0, 0, 1))
