#pragma once
#include <stdint.h>
#include <stdio.h>
typedef float real;
#define T 3
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        if ((call) != cudaSuccess) puts("failed");                                                                     \
    } while (0)
__host__ __device__ inline real ramp(real x) {
    return T * x + 1;
}
