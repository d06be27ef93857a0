// A program whose variants, chosen by macros, give the same results or nearly so.
#include <cstdio>
#include <ctime>
#include <vector>

#ifndef THIRD
#define THIRD(x) ((x) / 3)
#endif

const int N = 4096;

__global__ void thirds(float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = THIRD((float)i);
}

int main() {
    float *x, *results;
#ifdef MANAGED
    cudaMallocManaged(&x, N * sizeof(float));
#else
    cudaMalloc(&x, N * sizeof(float));
#endif
    thirds<<<N / 256, 256>>>(x);
#if defined MANAGED
    results = x;
#elif defined PIECES
    cudaMallocHost(&results, N * sizeof(float));
    for (int at = 0; at < N; at += N / 4)
        cudaMemcpyAsync(results + at, x + at, N / 4 * sizeof(float), cudaMemcpyDeviceToHost);
#else
    std::vector<float> memory(N);
    results = memory.data();
    cudaMemcpy(results, x, N * sizeof(float), cudaMemcpyDeviceToHost);
#endif
    cudaDeviceSynchronize();
    printf("x[3] is %g, after %ld us\n", results[3], (long)clock());
    results[3] = 0;
    cudaFree(x);
}
