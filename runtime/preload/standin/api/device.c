// The device: its facts, its settings, and the errors that calls leave.
#include "preload/standin/core/limits.h"
#include "preload/standin/core/modules.h"
#include "preload/standin/core/properties.h"
#include "preload/standin/core/submit.h"

static _Thread_local int current_device;

static cudaError_t bus_of(char *text, int bytes, int device) {
    if (!text || bytes <= 0) return cudaErrorInvalidValue;
    g_snprintf(text, (gulong)bytes, "0000:%02X:00.0", (unsigned)properties_of(device).pciBusID);
    return cudaSuccess;
}

QUERY(cudaGetDeviceCount, (int *count), ANSWER(count, context_device_count()))
QUERY(cudaGetDevice, (int *device), ANSWER(device, current_device))
QUERY(cudaChooseDevice, (int *device, const struct cudaDeviceProp *wanted), ANSWER(device, 0))
QUERY(cudaGetDeviceProperties, (struct cudaDeviceProp * facts, int device),
      context_has_device(device) ?: ANSWER(facts, properties_of(device)))
QUERY(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
      context_has_device(device)
          ?: VALID(attribute > 0 && attribute < cudaDevAttrMax)
          ?: ANSWER(value, properties_attribute(attribute, device)))
QUERY(cudaDeviceGetPCIBusId, (char *text, int bytes, int device),
      context_has_device(device) ?: bus_of(text, bytes, device))
QUERY(cudaDriverGetVersion, (int *version), ANSWER(version, CUDART_VERSION))
QUERY(cudaRuntimeGetVersion, (int *version), ANSWER(version, CUDART_VERSION))
QUERY(cudaDeviceCanAccessPeer, (int *can, int device, int peer),
      context_has_device(device) ?: context_has_device(peer) ?: ANSWER(can, false))
CALL(cudaDeviceEnablePeerAccess, (int peer, unsigned flags),
     context_has_device(peer) ?: cudaErrorPeerAccessUnsupported)
CALL(cudaDeviceDisablePeerAccess, (int peer), cudaErrorPeerAccessNotEnabled)
CALL(cudaSetDevice, (int device), context_has_device(device) ?: DONE(current_device = device))
CALL(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
     context_has_device(device))

// ---- Waits and errors ----

static cudaError_t reset(void) {
    // As on a GPU, a process does not get a sound context again after a fault.
    queue_wait_all();
    memory_reset();
    modules_reset();
    limits_reset();
    return cudaSuccess;
}

CALL(cudaDeviceSynchronize, (void), submit_wait_all())
QUERY(cudaDeviceReset, (void), reset())
// CUDA 13 has dropped these two, which older course files call.
CALL(cudaThreadSynchronize, (void), submit_wait_all())
QUERY(cudaThreadExit, (void), reset())

EXPORT cudaError_t cudaGetLastError(void) {
    return call_last_error(true);
}

EXPORT cudaError_t cudaPeekAtLastError(void) {
    return call_last_error(false);
}

// ---- Limits ----

// Work that is queued keeps the limits under which it was launched.
CALL(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value),
     queue_run_all() ?: limits_set(limit, value))
CALL(cudaDeviceGetLimit, (size_t * value, enum cudaLimit limit),
     VALID(limits_exists(limit)) ?: ANSWER(value, limits_get(limit)))

// ---- Settings, which are kept and change nothing ----

static struct {
    unsigned flags;
    enum cudaFuncCache cache;
} settings;

CALL(cudaSetDeviceFlags, (unsigned flags), DONE(settings.flags = flags))
CALL(cudaGetDeviceFlags, (unsigned *flags), ANSWER(flags, settings.flags | cudaDeviceMapHost))
CALL(cudaDeviceSetCacheConfig, (enum cudaFuncCache choice), DONE(settings.cache = choice))
CALL(cudaDeviceGetCacheConfig, (enum cudaFuncCache * choice), ANSWER(choice, settings.cache))
CALL(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig choice), SUCCEED)
CALL(cudaDeviceGetSharedMemConfig, (enum cudaSharedMemConfig * choice),
     ANSWER(choice, cudaSharedMemBankSizeFourByte))
CALL(cudaCtxResetPersistingL2Cache, (void), SUCCEED)
CALL(cudaProfilerStart, (void), SUCCEED)
CALL(cudaProfilerStop, (void), SUCCEED)
