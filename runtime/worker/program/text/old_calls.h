// Functions and members that older course files use and that CUDA has dropped. warpwatch includes
// this ahead of a program only after nvcc has refused it for one of them.
#include <cuda_runtime.h>

#if defined(WARPWATCH_OLD_THREAD)
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig
#endif

#if defined(WARPWATCH_OLD_WARP) && defined(__CUDACC__)
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __any(test) __any_sync(__activemask(), test)
#define __all(test) __all_sync(__activemask(), test)
#define __ballot(test) __ballot_sync(__activemask(), test)
#endif

#if defined(WARPWATCH_OLD_MANAGED) && defined(__cplusplus)
static inline cudaMemLocation warpwatch_location(int device) {
    cudaMemLocation location = {};
    location.type = device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device < 0 ? 0 : device;
    return location;
}

static inline cudaError_t cudaMemPrefetchAsync(const void *address, size_t bytes, int device,
                                               cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(address, bytes, warpwatch_location(device), 0, stream);
}

static inline cudaError_t cudaMemAdvise(const void *address, size_t bytes, cudaMemoryAdvise advice,
                                        int device) {
    return cudaMemAdvise(address, bytes, advice, warpwatch_location(device));
}
#endif

#if defined(WARPWATCH_OLD_PROPERTIES) && defined(__cplusplus)
struct warpwatch_properties : cudaDeviceProp {
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
    int singleToDoublePrecisionPerfRatio, maxTexture1DLinear, cooperativeMultiDeviceLaunch;
};

static inline cudaError_t cudaGetDeviceProperties(warpwatch_properties *facts, int device) {
    *facts = warpwatch_properties();
    cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp *>(facts), device);
    if (error != cudaSuccess) return error;
    cudaDeviceGetAttribute(&facts->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&facts->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&facts->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&facts->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&facts->computeMode, cudaDevAttrComputeMode, device);
    cudaDeviceGetAttribute(&facts->singleToDoublePrecisionPerfRatio,
                           cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    return cudaDeviceGetAttribute(&facts->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth,
                                  device);
}
#define cudaDeviceProp warpwatch_properties
#endif
