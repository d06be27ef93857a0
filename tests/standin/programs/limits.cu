// The card's properties, and the limits on a kernel's stack and heap. The argument chooses a part;
// expected/ holds what an H200 printed for each.
#include "show.h"

#include <algorithm>

__device__ __noinline__ int descend(int depth, const int *factor) {
    volatile int cells[8];
    cells[depth % 8] = depth;
    return depth ? descend(depth - 1, factor) * *factor + cells[depth % 8] : 0;
}
__global__ void recurse(int *x, int depth) {
    x[1] = descend(depth, x);
}
__device__ __noinline__ int sum_of_many(int step) {
    volatile int cells[2000];
    for (int i = 0; i < 2000; i++) cells[i] = i;
    return cells[step] + cells[2 * step];
}
__global__ void large_frame(int *x, int step) {
    *x = sum_of_many(step);
}
__global__ void borrow(int *given, size_t bytes) {
    void *memory = malloc(bytes);
    *given = memory != nullptr;
    free(memory);
}

static size_t limit_of(cudaLimit which) {
    size_t value = 0;
    cudaDeviceGetLimit(&value, which);
    return value;
}

static void heap() {
    int *x = zeros<int>(1);
    LAUNCH(borrow<<<1, 1>>>(x, 4 << 20));
    VALUE(fetch(x));
    LAUNCH(borrow<<<1, 1>>>(x, 9 << 20));
    VALUE(fetch(x));
}

static void larger_heap() {
    int *x = zeros<int>(1);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1000));
    VALUE(limit_of(cudaLimitMallocHeapSize));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    LAUNCH(borrow<<<1, 1>>>(x, 32 << 20));
    VALUE(fetch(x));
    LAUNCH(borrow<<<1, 1>>>(x, 65 << 20));
    VALUE(fetch(x));
}

static void stack() {
    int *x = zeros<int>(2);
    LAUNCH(recurse<<<1, 1>>>(x, 10));
    SHOW(cudaDeviceSynchronize());
    LAUNCH(recurse<<<1, 1>>>(x, 500));
    SHOW(cudaDeviceSynchronize());
}

static void larger_stack() {
    int *x = zeros<int>(2);
    LAUNCH(large_frame<<<1, 1>>>(x, 3));
    VALUE(fetch(x));
    LAUNCH(recurse<<<1, 1>>>(x, 60));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 40001));
    VALUE(limit_of(cudaLimitStackSize));
    LAUNCH(recurse<<<1, 1>>>(x, 400));
    SHOW(cudaDeviceSynchronize());
}

static void properties() {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    VALUE(p.ECCEnabled);
    VALUE(p.persistingL2CacheMaxSize);
    VALUE(p.accessPolicyMaxWindowSize);
    VALUE(p.clusterLaunch);
    // Later attributes depend on the machine and its driver.
    for (int attribute = 1; attribute <= cudaDevAttrSingleToDoublePrecisionPerfRatio; attribute++) {
        const int machines[] = {cudaDevAttrPciBusId, cudaDevAttrPciDeviceId,
                                cudaDevAttrPciDomainId};
        int value = 0;
        if (std::count(machines, machines + 3, attribute)) continue;
        cudaDeviceGetAttribute(&value, (cudaDeviceAttr)attribute, 0);
        printf("%d:%d ", attribute, value);
    }
    puts("");
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)();
    } parts[] = {{"properties", properties},
                 {"heap", heap},
                 {"larger-heap", larger_heap},
                 {"stack", stack},
                 {"larger-stack", larger_stack}};
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const auto &part : parts) {
        if (argc < 2) puts(part.name);
        if (argc == 2 && strcmp(argv[1], part.name) == 0) part.run();
    }
}
