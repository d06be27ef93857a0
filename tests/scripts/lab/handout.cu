#include <iostream>
#include <string>
#include <vector>
#include "include/common.h"
using namespace std;

const int N = 16;
static string banner = "ramp {";

__global__ void apply(const real *x, real *y) {
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x) y[i] = ramp(x[i]);
}

int main() {
    vector<real> x(N, 1);
    real *in, *out;
    CHECK(cudaMalloc(&in, N * sizeof(real)));
    CHECK(cudaMalloc(&out, N * sizeof(real)));
    apply<<<1, N>>>(in, out);
    cout << banner << '}' << endl;
}
