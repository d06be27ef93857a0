// A lab with a check of its own. Its argument says how it is to go wrong.
#include <cstdio>
#include <cstring>

__global__ void twice(int *y, int n, int factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = factor * i;
}

__global__ void count(int *total) {
    *total += threadIdx.x;
}

int main(int argc, char **argv) {
    const char *slip = argc > 1 ? argv[1] : "";
    const int n = 1000;
    int got[n], *y, errors = 0;
    cudaMalloc(&y, sizeof got);
    twice<<<4, 256>>>(y, n, strstr(slip, "factor") ? 3 : 2);
    cudaMemcpy(got, y, sizeof got, cudaMemcpyDeviceToHost);
    if (strstr(slip, "race")) count<<<2, 64>>>(y);
    if (strstr(slip, "refused")) count<<<1, 2048>>>(y);
    // The stand-in lacks this call.
    if (strstr(slip, "lacking")) cudaIpcGetMemHandle(new cudaIpcMemHandle_t, y);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++) errors += got[i] != 2 * i;
    printf("checked %d\n", n);
    printf(errors ? "FAILED: %d errors\n" : "PASSED\n", errors);
    return strstr(slip, "status") ? 1 : 0;
}
