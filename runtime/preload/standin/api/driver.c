// The part of the driver's interface that loads PTX and launches it. Its error numbers are the
// runtime's, and its handles are the same objects.
#include "preload/standin/core/launch.h"
#include "preload/standin/core/submit.h"

#include <dlfcn.h>

typedef unsigned long long Pointer;
enum { ATTRIBUTE_DYNAMIC_SHARED = 8 };

static cudaError_t load(Module **module, const void *image) {
    return VALID(image) ?: ANSWER(module, module_new(image)) ?: module_load(*module);
}

static cudaError_t find_function(Function **function, Module *module, const char *symbol) {
    return VALID(function && module && symbol)
               ?: function_find(module_add_function(module, symbol, NULL), function);
}

static cudaError_t find_variable(Pointer *pointer, size_t *bytes, Module *module,
                                 const char *name) {
    Region variable;
    if (!module || !name) return cudaErrorInvalidValue;
    if (module_variable(module, name, &variable)) return cudaErrorSymbolNotFound;
    if (pointer) *pointer = variable.start;
    if (bytes) *bytes = variable.bytes;
    return cudaSuccess;
}

static cudaError_t set_attribute(const void *key, int which, int value) {
    Function *function = NULL;
    cudaError_t status = function_find(key, &function);
    if (status || which != ATTRIBUTE_DYNAMIC_SHARED) return status;
    return launch_allow_shared_bytes(function, value);
}

// The driver has never had a number of its own for a bad shape.
static cudaError_t launch(Launch how, cudaStream_t stream) {
    cudaError_t status = launch_submit(how, stream);
    return status == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue : status;
}

#define SHAPE_PARAMETERS                                                                           \
    const void *key, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,          \
        unsigned block_y, unsigned block_z, unsigned shared_bytes, cudaStream_t stream,            \
        void **arguments
#define SHAPE(cooperative)                                                                         \
    ((Launch){key,                                                                                 \
              {grid_x, grid_y, grid_z},                                                            \
              {block_x, block_y, block_z},                                                         \
              shared_bytes,                                                                        \
              arguments,                                                                           \
              cooperative})

// The real runtime, which the program has loaded too, knows the names and the words.
static cudaError_t describe(const char *function, cudaError_t error, const char **text) {
    const char *(*real)(cudaError_t) = dlsym(RTLD_NEXT, function);
    return VALID(real) ?: ANSWER(text, real(error));
}

QUERY(cuGetErrorName, (cudaError_t error, const char **text),
      describe("cudaGetErrorName", error, text))
QUERY(cuGetErrorString, (cudaError_t error, const char **text),
      describe("cudaGetErrorString", error, text))
QUERY(cuDriverGetVersion, (int *version), ANSWER(version, CUDART_VERSION))
QUERY(cuInit, (unsigned flags), VALID(!flags))
QUERY(cuDeviceGet, (int *device, int index), context_has_device(index) ?: ANSWER(device, index))
QUERY(cuDeviceGetCount, (int *count), ANSWER(count, context_device_count()))
CALL(cuCtxSynchronize, (void), submit_wait_all())
CALL(cuModuleLoadData, (Module * *module, const void *image), load(module, image))
// Its work may still be queued, so the module stays.
CALL(cuModuleUnload, (Module * module), VALID(module))
CALL(cuModuleGetFunction, (Function * *function, Module *module, const char *symbol),
     find_function(function, module, symbol))
CALL(cuModuleGetGlobal_v2, (Pointer * pointer, size_t *bytes, Module *module, const char *name),
     find_variable(pointer, bytes, module, name))
CALL(cuFuncSetAttribute, (const void *key, int which, int value), set_attribute(key, which, value))
CALL(cuLaunchKernel, (SHAPE_PARAMETERS, void **extra), launch(SHAPE(false), stream))
CALL(cuLaunchCooperativeKernel, (SHAPE_PARAMETERS), launch(SHAPE(true), stream))

// A library that was loaded before this one may put a function of its own in the place of ours.
static cudaError_t fetch(const char *name, void **function,
                         enum cudaDriverEntryPointQueryResult *outcome) {
    if (!name || !function) return cudaErrorInvalidValue;
    g_autofree char *newer = g_strconcat(name, "_v2", NULL);
    *function = dlsym(RTLD_DEFAULT, newer) ?: dlsym(RTLD_DEFAULT, name);
    if (outcome)
        *outcome = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
}

STREAM_CALL(cudaGetDriverEntryPoint,
            (const char *name, void **function, unsigned long long flags,
             enum cudaDriverEntryPointQueryResult *outcome),
            fetch(name, function, outcome))
STREAM_CALL(cudaGetDriverEntryPointByVersion,
            (const char *name, void **function, unsigned version, unsigned long long flags,
             enum cudaDriverEntryPointQueryResult *outcome),
            fetch(name, function, outcome))
