// What `warpwatch doctor` builds and runs. It needs the C and C++ libraries, the linker and a kernel.
#include <cmath>
#include <vector>

__global__ void roots(float *x) {
    x[threadIdx.x] = sqrtf(threadIdx.x);
}

int main() {
    std::vector<float> x(32);
    float *on_device;
    cudaMalloc(&on_device, x.size() * sizeof(float));
    roots<<<1, x.size()>>>(on_device);
    cudaMemcpy(x.data(), on_device, x.size() * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    return x[25] == std::sqrt(25.0f) ? 0 : 1;
}
