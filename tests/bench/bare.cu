// The least that a CUDA process can do: start, launch once, and wait.
#include <stdio.h>

__global__ void nothing() {}

int main() {
    nothing<<<1, 1>>>();
    if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;
    puts("done");
}
