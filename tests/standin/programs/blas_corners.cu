// Gives cuBLAS zero factors, odd steps and bad arguments. expected/blas-corners.txt holds what an
// H100 printed.
#include "show.h"

#include <cmath>
#include <cublas_v2.h>

static cublasHandle_t blas;
static float *x, *unset, *y;
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, BAD = (cublasOperation_t)7;
const float one = 1, two = 2, zero = 0;

static void put(float *device, float a, float b, float c, float d) {
    const float host[] = {a, b, c, d};
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
}

// Each call starts from the same y.
static void tell(const char *call, int status) {
    printf("%s -> %d:", call, status);
    for (int i = 0; i < 4; i++) printf(" %g", std::isnan(fetch(y + i)) ? NAN : fetch(y + i) + 0.0);
    puts("");
    put(y, 1, 2, 3, 4);
}
#define TRY(function, ...) tell(#function "(" #__VA_ARGS__ ")", cublas##function(blas, __VA_ARGS__))

static void zero_factors() {
    TRY(Saxpy, 4, &zero, unset, 1, y, 1);
    TRY(Sger, 2, 2, &zero, unset, 1, unset, 1, y, 2);
    TRY(Sgemv, N, 2, 2, &zero, unset, 2, unset, 1, &two, y, 1);
    TRY(Sgemm, N, N, 2, 2, 2, &zero, unset, 2, unset, 2, &two, y, 2);
    TRY(Sgeam, N, N, 2, 2, &zero, unset, 2, &one, x, 2, y, 2);
    TRY(Sgeam, N, N, 2, 2, &one, x, 2, &zero, unset, 2, y, 2);
    TRY(Sgeam, T, N, 2, 2, &one, x, 2, &zero, nullptr, 2, y, 2);
    TRY(Sgeam, N, N, 2, 2, &zero, unset, 2, &zero, unset, 2, y, 2);
    put(y, NAN, NAN, NAN, NAN);
    TRY(Sscal, 4, &zero, y, 1);
    put(y, NAN, NAN, NAN, NAN);
    TRY(Sgemv, N, 2, 2, &one, x, 2, x, 1, &zero, y, 1);
    put(y, NAN, NAN, NAN, NAN);
    TRY(Sgemm, N, N, 2, 2, 2, &one, x, 2, x, 2, &zero, y, 2);
}

static void steps() {
    for (int step = -1; step <= 0; step++) {
        float result = -1;
        int index = -1;
        VALUE(step);
        TRY(Sscal, 4, &two, y, step);
        TRY(Saxpy, 4, &two, x, step, y, 1);
        TRY(Scopy, 4, x, step, y, 1);
        TRY(Sgemv, N, 2, 2, &one, x, 2, x, step, &zero, y, 1);
        TRY(Sger, 2, 2, &one, x, step, x, 1, y, 2);
        TRY(Sger, 2, 2, &one, x, 1, x, step, y, 2);
        VALUE(cublasSasum(blas, 4, x, step, &result) ? -2 : result);
        VALUE(cublasSnrm2(blas, 1, x, step, &result) ? -2 : result);
        VALUE(cublasSdot(blas, 4, x, step, x, 1, &result) ? -2 : result);
        VALUE(cublasIsamax(blas, 4, x, step, &index) ? -2 : index);
        VALUE(cublasIsamin(blas, 4, x, step, &index) ? -2 : index);
    }
    TRY(Sgemv, N, 1, 2, &one, x, 2, x, 1, &zero, y, 0);
}

static void sizes() {
    TRY(Sgemv, N, -1, 2, &one, x, 2, x, 1, &zero, y, 1);
    TRY(Sgemv, N, 2, -1, &one, x, 2, x, 1, &zero, y, 1);
    TRY(Sgemv, N, 2, 0, &one, x, 2, x, 1, &two, y, 1);
    TRY(Sgemv, N, 2, 2, &one, x, 1, x, 1, &zero, y, 1);
    TRY(Sgemv, BAD, 2, 2, &one, x, 2, x, 1, &zero, y, 1);
    TRY(Sger, -1, 2, &one, x, 1, x, 1, y, 2);
    TRY(Sger, 2, -1, &one, x, 1, x, 1, y, 2);
    TRY(Sger, 2, 2, &one, x, 1, x, 1, y, 1);
    TRY(Sgemm, BAD, N, 2, 2, 2, &one, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, BAD, 2, 2, 2, &one, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, N, -1, 2, 2, &one, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, N, 2, -1, 2, &one, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, N, 2, 2, -1, &one, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, N, 1, 2, 2, &one, x, 0, x, 2, &zero, y, 1);
    TRY(Sgemm, T, N, 1, 2, 2, &one, x, 1, x, 2, &zero, y, 1);
    TRY(Sgemm, N, N, 2, 2, 2, &one, x, 2, x, 1, &zero, y, 2);
    TRY(Sgemm, N, N, 2, 2, 2, &one, x, 2, x, 2, &zero, y, 1);
    TRY(Sgemm, N, N, 0, 2, 2, &one, x, 0, x, 2, &zero, y, 0);
    TRY(Sgemm, N, N, 2, 2, 0, &one, x, 2, x, 1, &two, y, 2);
    const double unit = 1;
    TRY(Dgemm, N, N, 2, 1, 1, &unit, (double *)x, 1, (double *)x, 1, &unit, (double *)y, 2);
    TRY(SgemmStridedBatched, N, N, 2, 2, 2, &one, x, 1, 0, x, 2, 0, &zero, y, 2, 0, 1);
    TRY(SgemmStridedBatched, N, N, 2, 2, 2, &one, x, 2, 0, x, 1, 0, &zero, y, 2, 0, 1);
    TRY(SgemmStridedBatched, N, N, 2, 2, 2, &one, x, 2, 0, x, 2, 0, &zero, y, 1, 0, 1);
    TRY(SgemmStridedBatched, N, N, 2, 2, 2, &one, x, 2, 0, x, 2, 0, &zero, y, 2, 0, -1);
    TRY(Sgeam, N, N, -1, 2, &one, x, 2, &one, x, 2, y, 2);
    TRY(Sgeam, N, N, 2, 2, &one, x, 1, &one, x, 2, y, 2);
    TRY(Sgeam, N, N, 2, 2, &one, x, 2, &zero, x, 1, y, 2);
    TRY(Sgeam, N, N, 2, 2, &one, x, 2, &one, x, 2, y, 1);
    TRY(Sgeam, T, N, 2, 2, &one, y, 2, &zero, x, 2, y, 2);
    TRY(Sgeam, N, T, 2, 2, &one, x, 2, &one, y, 2, y, 2);
    TRY(Sgeam, T, T, 2, 2, &one, x, 2, &zero, y, 2, y, 2);
    TRY(Sgeam, N, N, 1, 2, &one, y, 2, &one, x, 1, y, 1);
    TRY(Sgeam, N, N, 2, 2, &two, y, 2, &one, x, 2, y, 2);
}

static void types() {
    const cudaDataType all[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                CUDA_R_64F, CUDA_R_8I,   CUDA_R_32I};
    const int computes[] = {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, CUDA_R_32F, CUDA_R_16F};
    double *room = zeros<double>(48), factor = 0;
    for (int compute : computes) {
        printf("compute type %d takes", compute);
        for (cudaDataType in : all) {
            for (cudaDataType out : all) {
                int status = cublasGemmEx(blas, N, N, 4, 4, 4, &factor, room, in, 4, room + 16, in,
                                          4, &factor, room + 32, out, 4,
                                          (cublasComputeType_t)compute, CUBLAS_GEMM_DEFAULT);
                if (status != CUBLAS_STATUS_NOT_SUPPORTED) printf(" %d>%d:%d", in, out, status);
            }
        }
        puts("");
    }
    const cudaDataType F = CUDA_R_32F;
    TRY(GemmEx, N, N, 2, 2, 2, &one, x, F, 2, x, CUDA_R_16F, 2, &zero, y, F, 2, CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
    TRY(GemmEx, N, N, 2, 2, 2, &one, x, F, 1, x, F, 2, &zero, y, F, 2, CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
    TRY(GemmEx, N, N, 2, 2, 2, &one, x, F, 2, x, F, 1, &zero, y, F, 2, CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
    TRY(GemmEx, N, N, 2, 2, 2, &one, x, F, 2, x, F, 2, &zero, y, F, 1, CUBLAS_COMPUTE_32F,
        CUBLAS_GEMM_DEFAULT);
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cublasCreate(&blas);
    x = zeros<float>(4), unset = zeros<float>(4), y = zeros<float>(4);
    put(x, 1, -5, 5, 2);
    put(unset, NAN, NAN, NAN, NAN);
    put(y, 1, 2, 3, 4);
    zero_factors();
    steps();
    types();
    sizes();
    TRY(Sgemm, N, N, 2, 2, 2, nullptr, x, 2, x, 2, &zero, y, 2);
    TRY(Sgemm, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &two, y, 2);
}
