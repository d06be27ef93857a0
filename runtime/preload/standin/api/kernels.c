// The hooks by which nvcc's code hands over its kernels, and the calls that launch and describe
// them.
#include "preload/standin/core/launch.h"

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} Configuration;

// The arguments of one <<<>>> may launch another kernel.
static _Thread_local struct {
    Configuration stack[16];
    unsigned depth;
} pushed;

// nvcc's own header declares these for C++ alone. They must not fail, and are no calls of the
// program's.
EXPORT Module *__cudaRegisterFatBinary(const void *image);
EXPORT void __cudaRegisterFatBinaryEnd(Module *module);
EXPORT void __cudaUnregisterFatBinary(Module *module);
EXPORT void __cudaRegisterFunction(Module *module, const void *key, const char *same,
                                   const char *symbol);
EXPORT void __cudaRegisterVar(Module *module, const void *key, const char *same,
                              const char *symbol);
EXPORT void __cudaRegisterManagedVar(Module *module, void **pointer, const char *same,
                                     const char *symbol);
EXPORT char __cudaInitModule(Module *module);
EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream);
EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                              cudaStream_t *stream);
EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *key);

Module *__cudaRegisterFatBinary(const void *image) {
    call_lock();
    Module *module = module_new(image);
    call_unlock();
    return module;
}

void __cudaRegisterFatBinaryEnd(Module *module) {}

// Work that is still queued may need the module, so it stays.
void __cudaUnregisterFatBinary(Module *module) {}

void __cudaRegisterFunction(Module *module, const void *key, const char *same, const char *symbol) {
    call_lock();
    module_add_function(module, symbol, key);
    call_unlock();
}

void __cudaRegisterVar(Module *module, const void *key, const char *same, const char *symbol) {
    call_lock();
    module_add_variable(module, symbol, key);
    call_unlock();
}

// The variable must move before any kernel runs, and so before the host first uses it.
void __cudaRegisterManagedVar(Module *module, void **pointer, const char *same,
                              const char *symbol) {
    call_lock();
    module_manage_variable(module, symbol, pointer);
    call_unlock();
}

char __cudaInitModule(Module *module) {
    return true;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    if (pushed.depth == G_N_ELEMENTS(pushed.stack)) return cudaErrorInvalidConfiguration;
    pushed.stack[pushed.depth++] = (Configuration){grid, block, shared_bytes, stream};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    if (!pushed.depth) return cudaErrorMissingConfiguration;
    const Configuration *top = &pushed.stack[--pushed.depth];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}

// A kernel's handle is the key that it was registered by.
cudaError_t __cudaGetKernel(const void **kernel, const void *key) {
    return ANSWER(kernel, key);
}

// ---- Launches ----

static cudaError_t check_cluster(const Launch *launch, dim3 cluster) {
    enum { FIRST_ARCH = 90, PORTABLE_BLOCKS = 8, MOST_BLOCKS = 16 };
    Function *function = NULL;
    cudaError_t status = function_find(launch->function, &function);
    double blocks = (double)cluster.x * cluster.y * cluster.z;
    if (status || !(cluster.x || cluster.y || cluster.z)) return status;
    int most = function->large_clusters ? MOST_BLOCKS : PORTABLE_BLOCKS;
    if (context_card()->arch < FIRST_ARCH) most = 1;
    if (!cluster.x || !cluster.y || !cluster.z || blocks > most) return cudaErrorInvalidClusterSize;
    dim3 grid = launch->grid;
    return REQUIRE(grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0,
                   cudaErrorInvalidClusterSize);
}

static cudaError_t launch_configured(const cudaLaunchConfig_t *how, const void *key,
                                     void **arguments) {
    Launch launch = {key, how->gridDim, how->blockDim, how->dynamicSmemBytes, arguments};
    dim3 cluster = {0};
    for (unsigned i = 0; i < how->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &how->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative)
            launch.cooperative = attribute->val.cooperative;
        if (attribute->id == cudaLaunchAttributeClusterDimension)
            cluster = (dim3){attribute->val.clusterDim.x, attribute->val.clusterDim.y,
                             attribute->val.clusterDim.z};
    }
    return check_cluster(&launch, cluster) ?: launch_submit(launch, how->stream);
}

#define LAUNCH_CALL(name, cooperative)                                                             \
    STREAM_CALL(                                                                                   \
        name,                                                                                      \
        (const void *key, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,            \
         cudaStream_t stream),                                                                     \
        launch_submit((Launch){key, grid, block, shared_bytes, arguments, cooperative}, stream))

LAUNCH_CALL(__cudaLaunchKernel, false)
LAUNCH_CALL(cudaLaunchKernel, false)
LAUNCH_CALL(cudaLaunchCooperativeKernel, true)
STREAM_CALL(cudaLaunchKernelExC, (const cudaLaunchConfig_t *how, const void *key, void **arguments),
            VALID(how) ?: launch_configured(how, key, arguments))

// ---- Attributes ----

static struct cudaFuncAttributes attributes_of(const Function *function) {
    KernelBuild build = function->optimised;
    return (struct cudaFuncAttributes){
        .sharedSizeBytes = (size_t)function->needs.static_shared,
        .localSizeBytes = sim_kernel_local_bytes(build.module, build.kernel),
        .maxThreadsPerBlock = device_most_threads(context_card(), function->needs),
        .numRegs = function->needs.registers,
        .ptxVersion = function->arch,
        .binaryVersion = context_card()->arch,
        .maxDynamicSharedSizeBytes = (int)function->needs.dynamic_allowed,
        .preferredShmemCarveout = function->carveout,
    };
}

static cudaError_t describe(struct cudaFuncAttributes *about, const void *key) {
    Function *function = NULL;
    return function_find(key, &function) ?: ANSWER(about, attributes_of(function));
}

static cudaError_t set_attribute(const void *key, enum cudaFuncAttribute which, int value) {
    Function *function = NULL;
    cudaError_t status = function_find(key, &function);
    if (status) return status;
    if (which == cudaFuncAttributeMaxDynamicSharedMemorySize)
        return launch_allow_shared_bytes(function, value);
    if (which == cudaFuncAttributePreferredSharedMemoryCarveout)
        return VALID(value >= -1 && value <= 100) ?: DONE(function->carveout = value);
    if (which == cudaFuncAttributeNonPortableClusterSizeAllowed) function->large_clusters = value;
    return VALID(which > cudaFuncAttributeMaxDynamicSharedMemorySize &&
                 which < cudaFuncAttributeMax);
}

static cudaError_t occupancy(int *blocks, const void *key, int threads, size_t shared_bytes) {
    Function *function = NULL;
    return function_find(key, &function)
               ?: VALID(threads > 0)
               ?: ANSWER(blocks, launch_resident_blocks(function, threads, shared_bytes));
}

static cudaError_t name_of(const char **name, const void *key) {
    Function *function = NULL;
    return function_find(key, &function) ?: ANSWER(name, function->symbol);
}

static cudaError_t exists(const void *key) {
    return function_find(key, &(Function *){NULL});
}

CALL(cudaFuncGetAttributes, (struct cudaFuncAttributes * about, const void *key),
     describe(about, key))
CALL(cudaFuncSetAttribute, (const void *key, enum cudaFuncAttribute which, int value),
     set_attribute(key, which, value))
CALL(cudaFuncSetCacheConfig, (const void *key, enum cudaFuncCache choice), exists(key))
CALL(cudaFuncSetSharedMemConfig, (const void *key, enum cudaSharedMemConfig choice), exists(key))
CALL(cudaFuncGetName, (const char **name, const void *key), name_of(name, key))
CALL(cudaGetFuncBySymbol, (cudaFunction_t * function, const void *key),
     VALID(function) ?: function_find(key, function))
CALL(cudaGetKernel, (cudaKernel_t * kernel, const void *key),
     exists(key) ?: ANSWER(kernel, (cudaKernel_t)key))
CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
     (int *blocks, const void *key, int threads, size_t shared_bytes),
     occupancy(blocks, key, threads, shared_bytes))
CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     (int *blocks, const void *key, int threads, size_t shared_bytes, unsigned flags),
     occupancy(blocks, key, threads, shared_bytes))
