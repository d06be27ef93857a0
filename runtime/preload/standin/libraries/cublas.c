// cuBLAS's common calls for real numbers. Its header is not in every toolkit, and is not needed:
// all that the calls take are ints and pointers.
#include "preload/standin/core/copy.h"
#include "preload/standin/core/submit.h"
#include "preload/standin/libraries/algebra.h"

enum { SUCCESS = 0, NOT_INITIALISED = 1, INVALID = 7, MAPPING = 11, FAILED = 13, UNSUPPORTED = 15 };
// The compute types whose scalars are not floats.
enum { COMPUTE_16F = 64, COMPUTE_64F = 70, COMPUTE_32I = 72 };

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

static bool is_sound(const Operand *operand) {
    return operand->rows >= 0 && operand->columns >= 0 &&
           (operand->rows == 1 || operand->step >= operand->rows);
}

static int perform(const Handle *handle, Algebra how) {
    if (!handle) return NOT_INITIALISED;
    if (!is_sound(&how.a) || !is_sound(&how.b) || !is_sound(&how.c) || how.batches < 0)
        return INVALID;
    Work *work = algebra_work(&how, !handle->scalars_on_device);
    if (!work) return UNSUPPORTED;
    bool waits = how.kind >= ALGEBRA_DOT && !handle->scalars_on_device;
    return submit(handle->stream, work) || (waits && submit_wait(handle->stream)) ? FAILED
                                                                                  : SUCCESS;
}

#define X(type) vector(type, x, count, x_step)
#define Y(type) vector(type, y, count, y_step)
#define X_PARAMETERS Handle *handle, int count, const void *x, int x_step
#define PERFORM(...) perform(handle, (Algebra){__VA_ARGS__, .batches = 1})
#define REDUCTION(name, kind, type, result_type)                                                   \
    BLAS_CALL(name, (X_PARAMETERS, void *result),                                                  \
              PERFORM(kind, X(type), .c = scalar(result_type, result)))

#define LEVEL_1(T, t, type)                                                                        \
    BLAS_CALL(cublas##T##axpy_v2,                                                                  \
              (Handle * handle, int count, const void *alpha, const void *x, int x_step, void *y,  \
               int y_step),                                                                        \
              PERFORM(ALGEBRA_ADD, X(type), Y(type), Y(type), scalar(type, alpha)))                \
    BLAS_CALL(cublas##T##scal_v2,                                                                  \
              (Handle * handle, int count, const void *alpha, void *x, int x_step),                \
              PERFORM(ALGEBRA_ADD, X(type), .c = X(type), scalar(type, alpha)))                    \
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

#define LEVEL_2(T, type)                                                                           \
    BLAS_CALL(cublas##T##gemv_v2,                                                                  \
              (Handle * handle, int how, int m, int n, const void *alpha, const void *a,           \
               int a_step, const void *x, int x_step, const void *beta, void *y, int y_step),      \
              PERFORM(ALGEBRA_PRODUCT, (Operand){a, type, m, n, a_step, how},                      \
                      column(vector(type, x, how ? m : n, x_step)),                                \
                      vector(type, y, how ? n : m, y_step), scalar(type, alpha),                   \
                      scalar(type, beta)))                                                         \
    BLAS_CALL(cublas##T##ger_v2,                                                                   \
              (Handle * handle, int m, int n, const void *alpha, const void *x, int x_step,        \
               const void *y, int y_step, void *a, int a_step),                                    \
              PERFORM(ALGEBRA_PRODUCT, column(vector(type, x, m, x_step)),                         \
                      vector(type, y, n, y_step), matrix(type, a, false, m, n, a_step),            \
                      scalar(type, alpha)))                                                        \
    BLAS_CALL(                                                                                     \
        cublas##T##geam,                                                                           \
        (Handle * handle, int a_how, int b_how, int m, int n, const void *alpha, const void *a,    \
         int a_step, const void *beta, const void *b, int b_step, void *c, int c_step),            \
        PERFORM(ALGEBRA_ADD, matrix(type, a, a_how, m, a ? n : 0, a_step),                         \
                matrix(type, b, b_how, m, b ? n : 0, b_step),                                      \
                matrix(type, c, false, m, n, c_step), scalar(type, alpha), scalar(type, beta)))

#define GEMM_PARAMETERS Handle *handle, int a_how, int b_how, int m, int n, int k, const void *alpha
#define GEMM(a_type, b_type, c_type, scalar_type, a_stride, b_stride, c_stride, batches)           \
    perform(handle,                                                                                \
            (Algebra){ALGEBRA_PRODUCT, strided(matrix(a_type, a, a_how, m, k, a_step), a_stride),  \
                      strided(matrix(b_type, b, b_how, k, n, b_step), b_stride),                   \
                      strided(matrix(c_type, c, false, m, n, c_step), c_stride),                   \
                      scalar(scalar_type, alpha), scalar(scalar_type, beta), batches})
#define LEVEL_3(plain_name, batched_name, type)                                                    \
    BLAS_CALL(plain_name,                                                                          \
              (GEMM_PARAMETERS, const void *a, int a_step, const void *b, int b_step,              \
               const void *beta, void *c, int c_step),                                             \
              GEMM(type, type, type, type, 0, 0, 0, 1))                                            \
    BLAS_CALL(batched_name,                                                                        \
              (GEMM_PARAMETERS, const void *a, int a_step, long long a_stride, const void *b,      \
               int b_step, long long b_stride, const void *beta, void *c, int c_step,              \
               long long c_stride, int batches),                                                   \
              GEMM(type, type, type, type, a_stride, b_stride, c_stride, batches))

LEVEL_1(S, s, CUDA_R_32F)
LEVEL_1(D, d, CUDA_R_64F)
LEVEL_2(S, CUDA_R_32F)
LEVEL_2(D, CUDA_R_64F)
LEVEL_3(cublasSgemm_v2, cublasSgemmStridedBatched, CUDA_R_32F)
LEVEL_3(cublasDgemm_v2, cublasDgemmStridedBatched, CUDA_R_64F)
LEVEL_3(cublasHgemm, cublasHgemmStridedBatched, CUDA_R_16F)

// Each of these has a pedantic twin, one higher.
static cudaDataType scalar_type_of(int compute) {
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

BLAS_CALL(cublasGemmEx, (GEMM_PARAMETERS, TYPED_PARAMETERS, int compute, int algorithm),
          GEMM(a_type, b_type, c_type, scalar_type_of(compute), 0, 0, 0, 1))
BLAS_CALL(cublasSgemmEx, (GEMM_PARAMETERS, TYPED_PARAMETERS),
          GEMM(a_type, b_type, c_type, CUDA_R_32F, 0, 0, 0, 1))
