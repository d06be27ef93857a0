// Calls cuBLAS and cuRAND. expected/libraries.txt holds what an H100 printed.
#include "show.h"

#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <curand.h>

#define STATUS(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

// Small whole numbers, so that the order of the sums cannot matter.
template <class T> static T *counting(int count, int first) {
    T *device = zeros<T>(count), host[64];
    for (int i = 0; i < count; i++) host[i] = (T)(float)((first + 3 * i) % 11 - 5);
    cublasSetVector(count, sizeof(T), host, 1, device, 1);
    return device;
}

template <class T> static void print(const T *device, int count) {
    for (int i = 0; i < count; i++) printf(" %.5g", (double)(float)fetch(device + i) + 0.0);
    puts("");
}

static void level_1(cublasHandle_t blas) {
    float *x = counting<float>(8, 1), *y = counting<float>(8, 2), two = 2, result = 0;
    double *u = counting<double>(8, 4), wide = 0;
    int index = 0;
    STATUS(cublasSaxpy(blas, 4, &two, x, 2, y, 1));
    STATUS(cublasSscal(blas, 3, &two, y, 1));
    print(y, 8);
    STATUS(cublasSdot(blas, 8, x, 1, y, -1, &result));
    VALUE(result);
    STATUS(cublasSasum(blas, 8, x, 1, &result));
    VALUE(result);
    STATUS(cublasDnrm2(blas, 8, u, 1, &wide));
    VALUE((float)wide);
    STATUS(cublasIsamax(blas, 8, y, 1, &index));
    VALUE(index);
    STATUS(cublasIdamin(blas, 8, u, 1, &index));
    VALUE(index);
    STATUS(cublasSswap(blas, 2, x, 1, y, 1));
    STATUS(cublasScopy(blas, 2, x, 1, y + 6, 1));
    STATUS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    STATUS(cublasSdot(blas, 8, x, 1, x, 1, y + 3));
    STATUS(cublasSscal(blas, 2, x + 7, y, 1));
    STATUS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
    print(y, 8);
    STATUS(cublasSaxpy(blas, -1, &two, x, 1, y, 1));
    STATUS(cublasSaxpy(nullptr, 1, &two, x, 1, y, 1));
}

static void matrices(cublasHandle_t blas) {
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float *a = counting<float>(24, 1), *b = counting<float>(24, 2), *c = counting<float>(12, 3);
    double *d = counting<double>(12, 1), *e = counting<double>(9, 5), unit = 1;
    __half *h = counting<__half>(12, 1);
    float one = 1, two = 2, zero = 0, host[4] = {};
    STATUS(cublasSgemm(blas, N, T, 2, 3, 4, &two, a, 2, b, 3, &one, c, 2));
    print(c, 6);
    STATUS(cublasDgemm(blas, T, N, 3, 3, 4, &unit, d, 4, d, 4, &unit, e, 3));
    print(e, 9);
    STATUS(cublasSgemv(blas, T, 4, 3, &one, a, 4, b, 1, &zero, c, 2));
    print(c, 6);
    STATUS(cublasSger(blas, 2, 3, &one, a, 1, b, 1, c, 2));
    print(c, 6);
    STATUS(cublasSgeam(blas, T, N, 2, 3, &one, a, 3, &two, b, 2, c, 2));
    print(c, 6);
    STATUS(
        cublasSgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &zero, c, 2, 4, 3));
    print(c, 12);
    STATUS(cublasGemmEx(blas, N, N, 2, 2, 3, &one, h, CUDA_R_16F, 2, h + 6, CUDA_R_16F, 3, &zero, c,
                        CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    STATUS(cublasGetMatrix(2, 2, sizeof(float), c, 2, host, 2));
    VALUE(host[1] + 100 * host[3]);
}

static void random_numbers() {
    float *x = zeros<float>(8);
    curandGenerator_t generator;
    STATUS(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    STATUS(curandSetPseudoRandomGeneratorSeed(generator, 1234));
    STATUS(curandGenerateUniform(generator, x, 8));
    print(x, 8);
    STATUS(curandGenerateNormal(generator, x, 3, 0, 1));
    STATUS(curandDestroyGenerator(generator));
}

int main() {
    cublasHandle_t blas;
    STATUS(cublasCreate(&blas));
    level_1(blas);
    matrices(blas);
    STATUS(cublasDestroy(blas));
    random_numbers();
}
