#include <cublas_v2.h>

// One handle serves every call, since making it takes far longer than a product does.
inline cublasHandle_t cublas() {
    static cublasHandle_t handle;
    if (!handle && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) {
        fputs("cublasCreate failed\n", stderr);
        exit(1);
    }
    return handle;
}
