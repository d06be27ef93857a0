#include <type_traits>

__global__ void largest(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = std::make_unsigned<short>::type(-1) / 2;
}

int main() {}
